#ifndef SLIMPROF_CLI_FRAMEWORK_MAN_PAGE_H_
#define SLIMPROF_CLI_FRAMEWORK_MAN_PAGE_H_

#include <span>
#include <string>
#include <string_view>

#include "cli/framework/help_text.h"

namespace slimprof::internal::cli {

// slimprof(1), from the template in manual/. Its date is that of
// $SOURCE_DATE_EPOCH, or else today.
std::string ManPage(std::string_view name_and_version,
                    std::span<const CommandReference> commands);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_MAN_PAGE_H_
