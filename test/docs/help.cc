#include "docs/help.h"

#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "support/process.h"

namespace slimprof::test {

std::string HelpOf(const std::string& command) {
  std::vector<std::string> words = {BuiltProgram("slimprof"), command,
                                    "--help"};
  std::erase(words, "");
  const ProgramResult result = RunProgram(words);
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

std::vector<std::string> ListedCommands() {
  std::vector<std::string> commands;
  const std::vector<std::string> lines = absl::StrSplit(HelpOf(""), '\n');
  for (const std::string& line : lines) {
    if (line.find_first_not_of(' ') == 2)
      commands.push_back(line.substr(2, line.find(' ', 2) - 2));
  }
  EXPECT_GT(commands.size(), 10);
  return commands;
}

std::set<std::string> ListedFlags(const std::string& command) {
  std::set<std::string> flags;
  const std::vector<std::string> lines = absl::StrSplit(HelpOf(command), '\n');
  for (const std::string& line : lines) {
    if (!line.starts_with("  -")) continue;
    const std::vector<std::string> spellings =
        absl::StrSplit(line.substr(2, line.find("  ", 2) - 2), ", ");
    for (const std::string& spelling : spellings)
      flags.insert(spelling.substr(0, spelling.find('=')));
  }
  EXPECT_TRUE(flags.contains("--help")) << command;
  return flags;
}

std::string BuiltShare(const std::string& relative) {
  return BuiltProgram("../share/" + relative);
}

}  // namespace slimprof::test
