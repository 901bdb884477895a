#ifndef SLIMPROF_CLI_SHARED_SHARE_FLAG_H_
#define SLIMPROF_CLI_SHARED_SHARE_FLAG_H_

#include <optional>
#include <string_view>

#include "cli/framework/flags.h"

namespace slimprof::internal::cli {

// A flag whose value is such as "99.5%" or "0.995", and is stored as the
// latter. An upper limit, `is_ceiling`, refuses a bare "1", which may mean 1%.
void AddShareFlag(Flags& flags, std::string_view spec,
                  std::optional<double>* share, std::string_view help,
                  bool is_ceiling = false);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_SHARE_FLAG_H_
