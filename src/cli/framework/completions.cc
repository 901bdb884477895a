#include "cli/framework/completions.h"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/strings.h"
#include "manual_templates.h"

namespace slimprof::internal::cli {
namespace {

// What follows a flag, as each script spells it.
struct Value {
  std::string bash_kind;
  std::string zsh_action;
};

Value ValueOf(const FlagHelp& flag) {
  // Any other value is taken for a path, as a shell would take it.
  constexpr auto kFreeText = std::to_array<std::string_view>(
      {"BYTES", "CODE,...", "FACTOR", "N", "N,...", "NAME", "P%", "REGEX",
       "SHARE", "TEXT"});
  const std::string& name = flag.value_name;
  if (name.empty()) return {flag.is_bool ? "bool" : "switch", ""};
  if (name.find('|') != std::string::npos)
    return {name, Cat("(", absl::StrReplaceAll(name, {{"|", " "}}), ")")};
  if (std::ranges::count(kFreeText, name) != 0) return {"text", " "};
  if (name == "DIR") return {"directory", "_files -/"};
  if (name.ends_with(",FILE")) return {"weighted", "_slimprof_weighted"};
  return {"file", "_files"};
}

struct Spelling {
  std::string text;
  const FlagHelp* flag;
};

// Each once, though a flag may be in the sections of several kinds of profile.
std::vector<Spelling> Spellings(const CommandReference& command) {
  std::vector<Spelling> spellings;
  std::set<std::string_view> seen;
  for (const FlagSection& section : command.sections) {
    for (const FlagHelp& flag : section.flags) {
      for (const std::string& text : flag.spellings) {
        if (seen.insert(text).second) spellings.push_back({text, &flag});
      }
    }
  }
  return spellings;
}

std::string ShellQuote(std::string_view text) {
  return Cat("'", absl::StrReplaceAll(ToAbsl(text), {{"'", "'\\''"}}), "'");
}

// One branch of either script's `case`.
std::string Case(const CommandReference& command, std::string_view flags,
                 std::string_view more = {}) {
  const bool runs_command =
      command.help.operands.find("-- COMMAND") != std::string_view::npos;
  return Cat("    ", command.name, ")\n      flags=(\n", flags, "      )\n",
             more, runs_command ? "      after_dashes='command'\n" : "",
             "      ;;\n");
}

// In the syntax of _arguments. The star lets a flag repeat.
std::string ZshSpec(const Spelling& spelling) {
  const FlagHelp& flag = *spelling.flag;
  const std::string text = absl::StrReplaceAll(
      flag.text, {{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
  if (flag.value_name.empty()) return Cat("*", spelling.text, "[", text, "]");
  return Cat(
      "*", spelling.text, spelling.text.starts_with("--") ? "=[" : "[", text,
      "]:", absl::StrReplaceAll(flag.value_name, {{":", "\\:"}, {"%", "%%"}}),
      ":", ValueOf(flag).zsh_action);
}

}  // namespace

std::string BashCompletion(std::span<const CommandReference> commands) {
  std::string names;
  std::string cases;
  for (const CommandReference& command : commands) {
    names += Cat(" ", command.name);
    std::string flags;
    for (const auto& [text, flag] : Spellings(command))
      flags += Cat("        [", text,
                   "]=", ShellQuote(ValueOf(*flag).bash_kind), "\n");
    cases += Case(command, flags);
  }
  return absl::StrReplaceAll(ToAbsl(kBashTemplate),
                             {{"@COMMANDS@", names}, {"@CASES@", cases}});
}

std::string ZshCompletion(std::span<const CommandReference> commands) {
  std::string summaries;
  std::string cases;
  for (const CommandReference& command : commands) {
    summaries +=
        Cat("      ", ShellQuote(Cat(command.name, ":", command.help.summary)),
            "\n");
    std::string flags;
    std::string bools;
    for (const Spelling& spelling : Spellings(command)) {
      flags += Cat("        ", ShellQuote(ZshSpec(spelling)), "\n");
      if (spelling.flag->is_bool) bools += Cat(" ", spelling.text);
    }
    cases += Case(command, flags, Cat("      bools=(", bools, " )\n"));
  }
  return absl::StrReplaceAll(ToAbsl(kZshTemplate),
                             {{"@COMMANDS@", summaries}, {"@CASES@", cases}});
}

}  // namespace slimprof::internal::cli
