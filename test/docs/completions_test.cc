// Types into real shells on a terminal, and sees which arguments they run.

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "docs/help.h"
#include "gtest/gtest.h"
#include "support/checks.h"

namespace slimprof::test {
namespace {

using Words = std::vector<std::string>;

// Bash inserts all completions on these keys, and zsh is set up to do so too.
constexpr const char* kInsertAll = "\x1b*";

constexpr const char* kRecorder = R"sh(
slimprof() { local IFS='|'; printf '%s\n' "$*" >>~/runs; }
cd ~/files
)sh";
constexpr const char* kZshSetUp = R"sh(
autoload -U compinit && compinit -u -D
bindkey -e
unsetopt auto_menu auto_list
zle -C insert-all complete-word _generic
zstyle ':completion:insert-all::::' completer _all_matches _complete
zstyle ':completion:insert-all:*' insert true
bindkey '\e*' insert-all
)sh";

class Completion : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM(GetParam());
    REQUIRE_PROGRAM("script");
    for (const char* file : {"app.prof", "my run.prof", "old runs/first.prof",
                             "older.prof", "arm:v8.prof"})
      home_.Write(std::string("files/") + file, "");
    home_.Write(".bashrc",
                ". '" + BuiltShare("bash-completion/completions/slimprof") +
                    "'" + kRecorder);
    home_.Write(".zshrc", "fpath=('" + BuiltShare("zsh/site-functions") +
                              "' $fpath)" + kZshSetUp + kRecorder);
  }

  // For each line, the arguments that it ends up with, joined by bars.
  Words Type(const Words& lines) const {
    std::string keys;
    for (const std::string& line : lines) keys += "slimprof " + line + "\n";
    const ProgramResult result = RunProgram(
        {"env", "-u", "ZDOTDIR", "HOME=" + home_.path(), "TERM=vt100",
         "INPUTRC=/dev/null", "SHELL=/bin/sh", "timeout", "60", "script",
         "-qec", GetParam() == "zsh" ? "zsh -d -i" : "bash -i", "/dev/null"},
        keys + "exit\n");
    EXPECT_EQ(result.status, 0) << result.out;
    Words runs =
        absl::StrSplit(ReadFile(home_.Path("runs")), '\n', absl::SkipEmpty());
    EXPECT_EQ(runs.size(), lines.size()) << result.out;
    runs.resize(lines.size());
    return runs;
  }

  void Expect(
      const std::vector<std::pair<std::string, std::string>>& cases) const {
    Words lines;
    for (const auto& [keys, arguments] : cases) lines.push_back(keys);
    const Words runs = Type(lines);
    for (size_t i = 0; i < cases.size(); ++i)
      EXPECT_EQ(runs[i], cases[i].second) << cases[i].first;
  }

  TempDir home_;
};

TEST_P(Completion, OffersAllThatTheHelpLists) {
  const Words commands = ListedCommands();
  Words lines = {kInsertAll};
  for (const std::string& command : commands)
    lines.push_back(command + " -" + kInsertAll);
  const Words runs = Type(lines);
  const std::set<std::string> offered = absl::StrSplit(runs[0], '|');
  EXPECT_EQ(offered, std::set(commands.begin(), commands.end()));
  for (size_t i = 0; i < commands.size(); ++i) {
    std::set<std::string> flags;
    for (const absl::string_view word : absl::StrSplit(runs[i + 1], '|'))
      flags.emplace(absl::StripSuffix(word, "="));
    flags.erase(commands[i]);
    EXPECT_EQ(flags, ListedFlags(commands[i])) << commands[i];
  }
}

TEST_P(Completion, CompletesFlagsAndChoices) {
  Expect({{"mer\t--stri\tx", "merge|--strict|x"},
          {"--ver\t", "--version"},
          {"merge --failu\tw\tx", "merge|--failure-mode=warn|x"},
          {"merge --failure-mode w\t", "merge|--failure-mode|warn"},
          {"merge --output=a app.prof --convert-sample-profile-layout=f\t",
           "merge|--output=a|app.prof|--convert-sample-profile-layout=flat"},
          {"top --demangle=f\t", "top|--demangle=false"},
          {"check --ignore=ap\t", "check|--ignore=ap"},
          {"top --failu\t", "top|--failu"},
          {"merge --num-threads=ap\t", "merge|--num-threads=ap"},
          // Control-B takes the cursor back into the line.
          {"top --by=o x\x02\x02\t", "top|--by=own|x"}});
}

TEST_P(Completion, CompletesPaths) {
  Expect(
      {{"top ap\t", "top|app.prof"},
       {"top --strict my\t", "top|--strict|my run.prof"},
       {"top my\\ r\t", "top|my run.prof"},
       {"top 'my r\t", "top|my run.prof"},
       {"top arm:\t", "top|arm:v8.prof"},
       {"top ~/files/ap\t", "top|" + home_.Path("files/app.prof")},
       {"top old\\ \t\t", "top|old runs/first.prof"},
       {"top -o my\t", "top|-o|my run.prof"},
       {"top --output my\t", "top|--output|my run.prof"},
       {"top --output=my\t", "top|--output=my run.prof"},
       {"top --output=\"my r\t", "top|--output=my run.prof"},
       {"top --output=old\\ \tf\t", "top|--output=old runs/first.prof"},
       {"merge @my\t", "merge|@my run.prof"},
       {"merge --weighted-input=3,my\t",
        "merge|--weighted-input=3,my run.prof"},
       {"merge --weighted-input=3,old\\ \tf\t",
        "merge|--weighted-input=3,old runs/first.prof"},
       {"top -- --stri\t ap\t", "top|--|--stri|app.prof"},
       {"bisect a b -- sha256su\tap\t", "bisect|a|b|--|sha256sum|app.prof"}});
}

TEST_P(Completion, QuotesWhatTheShellWouldExpand) {
  const Words names = {"1$Inner.profraw", "2`pwd`.profraw", "3$(pwd);*.profraw",
                       "4\\n!x{a,b}.profraw", "5'\"&.profraw"};
  for (const std::string& name : names) home_.Write("files/" + name, "");
  home_.Write("files/6$HOME/run", "");
  std::vector<std::pair<std::string, std::string>> cases;
  for (const std::string start :
       {"", "@", "--output=", "--weighted-input=2,"}) {
    for (const std::string& name : names)
      cases.emplace_back("merge " + start + name[0] + "\t",
                         absl::StrCat("merge|", start, name));
    cases.emplace_back("merge " + start + "6\tr\t",
                       "merge|" + start + "6$HOME/run");
  }
  Expect(cases);
}

TEST_P(Completion, OffersOnlyDirectoriesWhereOneIsNeeded) {
  REQUIRE_THAT(ListedFlags("generate").contains("--debug-file-directory"),
               "the generator");
  Expect({{"generate --debug-file-directory=ol\tx",
           "generate|--debug-file-directory=old runs/x"}});
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, testing::Values("bash", "zsh"),
                         [](const auto& shell) { return shell.param; });

}  // namespace
}  // namespace slimprof::test
