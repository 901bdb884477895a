// Scripts that complete commands, flags, choices and files. They hold all that
// they need, and never run the program. Their templates are in manual/. That
// of bash leaves plain paths to readline, which knows about quotes and tildes.

#ifndef SLIMPROF_CLI_FRAMEWORK_COMPLETIONS_H_
#define SLIMPROF_CLI_FRAMEWORK_COMPLETIONS_H_

#include <span>
#include <string>

#include "cli/framework/help_text.h"

namespace slimprof::internal::cli {

std::string BashCompletion(std::span<const CommandReference> commands);
std::string ZshCompletion(std::span<const CommandReference> commands);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_COMPLETIONS_H_
