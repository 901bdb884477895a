#ifndef SLIMPROF_CLI_REPORTS_NAME_FILTER_H_
#define SLIMPROF_CLI_REPORTS_NAME_FILTER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/framework/console.h"
#include "cli/framework/flags.h"
#include "cli/shared/report_command.h"
#include "names/name_table.h"

namespace slimprof::internal::cli {

// By id, whether a name of `names` matches `pattern`, which `flag` gave. That
// is tried on short names, where a parameter's type cannot match. It is also
// tried on full names if it has "<" or "\(", and on stored ones if it has "_Z"
// or "_R". Without `demangle` it is tried on those alone.
absl::StatusOr<std::vector<bool>> MatchNames(const char* flag,
                                             const std::string& pattern,
                                             const NameTable& names,
                                             const BinaryFlags& binary,
                                             bool demangle, Console& console);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_REPORTS_NAME_FILTER_H_
