// What is known about a command, and its layout for --help in 80 columns.

#ifndef SLIMPROF_CLI_FRAMEWORK_HELP_TEXT_H_
#define SLIMPROF_CLI_FRAMEWORK_HELP_TEXT_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/framework/flags.h"

namespace slimprof::internal::cli {

struct CommandHelp {
  std::string_view operands;
  std::string_view summary;
  // Whole lines. Those that are indented are commands, and the others prose.
  std::string_view examples;
};

struct CommandReference {
  std::string_view name;
  CommandHelp help;
  std::vector<FlagSection> sections;
};

std::string ProgramHelpText(std::span<const CommandReference> commands);
std::string CommandHelpText(const CommandReference& command);
std::string FlagsHelpText(std::span<const FlagSection> sections);

// Whole lines of at most `width` columns, which a shell reads as `command`.
std::string WrapCommand(std::string_view command, size_t width);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_HELP_TEXT_H_
