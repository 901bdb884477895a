#include "cli/framework/help_text.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"

namespace slimprof::internal::cli {
namespace {

constexpr size_t kWidth = 80;

// `label`, and then `text` from `column` on, over as many lines as it needs.
std::string Entry(std::string label, size_t column, std::string_view text) {
  if (text.empty()) return label + "\n";
  std::string lines;
  std::string line = std::move(label);
  if (!line.empty() && line.size() + 2 > column)
    lines = std::exchange(line, "") + "\n";
  line.resize(column, ' ');
  for (const absl::string_view word : absl::StrSplit(ToAbsl(text), ' ')) {
    if (line.size() > column && line.size() + 1 + word.size() > kWidth)
      lines += std::exchange(line, std::string(column, ' ')) + "\n";
    absl::StrAppend(&line, line.size() > column ? " " : "", word);
  }
  return lines + line + "\n";
}

// The last blank up to `limit` that is outside quotes and follows a word, or 0.
size_t LastBreak(std::string_view command, size_t limit) {
  size_t last = 0;
  char quote = 0;
  for (size_t i = command.find_first_not_of(' '); i <= limit; ++i) {
    if (quote != 0) {
      if (command[i] == quote) quote = 0;
    } else if (command[i] == '\'' || command[i] == '"') {
      quote = command[i];
    } else if (command[i] == ' ' && !command.substr(0, i).ends_with(" -o")) {
      last = i;
    }
  }
  return last;
}

}  // namespace

std::string WrapCommand(std::string_view command, size_t width) {
  constexpr std::string_view kContinued = " \\\n";
  std::string lines;
  std::string rest(command);
  while (rest.size() > width) {
    const size_t blank = LastBreak(rest, width - (kContinued.size() - 1));
    if (blank == 0) break;
    lines += Cat(rest.substr(0, blank), kContinued);
    rest = "      " + rest.substr(blank + 1);
  }
  return lines + rest + "\n";
}

std::string ProgramHelpText(std::span<const CommandReference> commands) {
  constexpr size_t kSummaryColumn = 12;
  std::string text = "Usage: slimprof COMMAND [FLAGS] FILE...\n\nCommands:\n";
  for (const CommandReference& command : commands)
    text +=
        Entry(Cat("  ", command.name), kSummaryColumn, command.help.summary);
  return text + "\nslimprof COMMAND --help gives its flags and examples.\n";
}

std::string CommandHelpText(const CommandReference& command) {
  std::string text = Cat(
      "Usage: slimprof ", command.name, " [FLAGS] ", command.help.operands,
      "\n\n", Entry("", 0, Cat(command.help.summary, ".")), "\nExamples:\n");
  // The empty piece after the last line gives the blank line before the flags.
  const Words lines = absl::StrSplit(ToAbsl(command.help.examples), '\n');
  for (const std::string& line : lines)
    text +=
        line.starts_with(' ') ? WrapCommand(line, kWidth) : Entry("", 0, line);
  return text + "Flags:\n" + FlagsHelpText(command.sections);
}

std::string FlagsHelpText(std::span<const FlagSection> sections) {
  constexpr size_t kHelpColumn = 28;
  std::string text;
  for (const FlagSection& section : sections) {
    if (!section.heading.empty()) text += Cat("\n", section.heading, ":\n");
    for (const FlagHelp& flag : section.flags) {
      text += Entry(Cat("  ", absl::StrJoin(flag.spellings, ", "),
                        flag.value_name.empty() ? "" : "=", flag.value_name),
                    kHelpColumn, flag.text);
    }
  }
  return text;
}

}  // namespace slimprof::internal::cli
