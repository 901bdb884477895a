#ifndef SLIMPROF_CLI_COMMANDS_COMMAND_TABLE_H_
#define SLIMPROF_CLI_COMMANDS_COMMAND_TABLE_H_

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "cli/commands/by_content.h"
#include "cli/framework/command.h"

namespace slimprof::internal::cli {

using Commands = std::vector<std::pair<const char*, std::unique_ptr<Command>>>;

// Every command with its name, in the order of the help.
Commands MakeCommands();

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_COMMANDS_COMMAND_TABLE_H_
