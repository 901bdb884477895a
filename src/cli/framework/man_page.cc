#include "cli/framework/man_page.h"

#include <array>
#include <cstdlib>
#include <ctime>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/strings.h"
#include "manual_templates.h"

namespace slimprof::internal::cli {
namespace {

// What is left of 78 columns beside the indentation of a section.
constexpr size_t kExampleWidth = 71;

// Roff would set some characters as typography, which no shell can read.
std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(ToAbsl(text), {{"\\", "\\e"},
                                            {"-", "\\-"},
                                            {"'", "\\(aq"},
                                            {"`", "\\(ga"},
                                            {"^", "\\(ha"},
                                            {"~", "\\(ti"}});
}

// The mark keeps a leading dot from starting a request.
std::string TextLine(std::string_view text) {
  return Cat(text.starts_with('.') ? "\\&" : "", Escape(text), "\n");
}

std::string Date() {
  std::time_t seconds = 0;
  const char* const fixed = std::getenv("SOURCE_DATE_EPOCH");
  if (fixed == nullptr || !absl::SimpleAtoi(fixed, &seconds))
    seconds = std::time(nullptr);
  std::tm fields = {};
  gmtime_r(&seconds, &fields);
  std::array<char, 32> date = {};
  std::strftime(date.data(), date.size(), "%F", &fields);
  return date.data();
}

std::string Examples(std::string_view examples) {
  std::string text;
  const Words paragraphs =
      absl::StrSplit(ToAbsl(examples), "\n\n", absl::SkipEmpty());
  for (const std::string& paragraph : paragraphs) {
    text += ".PP\n";
    const Words lines = absl::StrSplit(paragraph, '\n', absl::SkipEmpty());
    for (const std::string& line : lines) {
      text +=
          line.starts_with(' ')
              ? Cat(".EX\n", Escape(WrapCommand(line, kExampleWidth)), ".EE\n")
              : TextLine(line);
    }
  }
  return absl::StrReplaceAll(text, {{".EE\n.EX\n", ""}});
}

std::string FlagEntry(const FlagHelp& flag) {
  std::string text =
      Cat(".TP\n\\fB", Escape(absl::StrJoin(flag.spellings, ", ")), "\\fR");
  if (!flag.value_name.empty())
    text += Cat("=\\fI", Escape(flag.value_name), "\\fR");
  return Cat(text, "\n", TextLine(flag.text));
}

std::string CommandSection(const CommandReference& command) {
  std::string text = Cat(".SS slimprof ", command.name, " [FLAGS] ",
                         TextLine(command.help.operands),
                         TextLine(Cat(command.help.summary, ".")),
                         Examples(command.help.examples));
  for (const FlagSection& section : command.sections) {
    if (!section.heading.empty())
      text += Cat(".PP\n", TextLine(section.heading + ":"));
    for (const FlagHelp& flag : section.flags) text += FlagEntry(flag);
  }
  return text;
}

}  // namespace

std::string ManPage(std::string_view name_and_version,
                    std::span<const CommandReference> commands) {
  std::string text;
  for (const CommandReference& command : commands) {
    text +=
        Cat(".TP 10\n.B ", command.name, "\n", TextLine(command.help.summary));
  }
  for (const CommandReference& command : commands)
    text += CommandSection(command);
  return absl::StrReplaceAll(ToAbsl(kManTemplate),
                             {{"@DATE@", Date()},
                              {"@VERSION@", ToAbsl(name_and_version)},
                              {"@COMMANDS@", text}});
}

}  // namespace slimprof::internal::cli
