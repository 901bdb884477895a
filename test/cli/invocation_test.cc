// What every command takes, and the program under the names of LLVM's tools.

#include <string>

#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

using Invocation = CliTest;

TEST_F(Invocation, ACountMayFollowItsLetterDirectly) {
  Write("in", std::string(kPlain) + "g:5:1\n 1: 5\n");
  EXPECT_EQ(Text({"-j1", "in"}), ReadFile("in"));
  EXPECT_EQ(Out({"top", "-j12", "-n1", "in"}), Out({"top", "-n", "1", "in"}));
  EXPECT_NE(Out({"top", "-n1", "in"}), Out({"top", "in"}));
  for (const char* word : {"-j1x", "--j1", "-o1", "-jobs"})
    EXPECT_TRUE(Fails({"merge", word, "in"}, "unknown flag"));
  EXPECT_TRUE(Fails({"merge", "in", "-j"}, "-j needs a value"));
}

TEST_F(Invocation, UnderAnLlvmNameTheVersionHasALineForScripts) {
  const std::string own = Out({"--version"});
  EXPECT_EQ(own.find("LLVM"), std::string::npos);
  for (const auto& [name, version] :
       {std::pair<std::string, std::string>("llvm-profdata", "23"),
        {"llvm-profdata-19", "19"}}) {
    std::filesystem::create_symlink(BuiltProgram("slimprof"), name);
    const std::string expected =
        absl::StrCat(own, "  LLVM version ", version, ".0.0\n");
    EXPECT_EQ(RunProgram({"./" + name, "--version"}).out, expected);
    EXPECT_EQ(RunProgram({"./" + name, "merge", "-version"}).out, expected);
  }
}

TEST_F(Invocation, HiddenHelpNamesTheFlagsThatHelpLeavesOut) {
  const std::string all = Out({"merge", "--help-hidden"});
  EXPECT_TRUE(all.starts_with(Out({"merge", "--help"})));
  const size_t ignored = all.find("\nAccepted, and without effect:\n");
  ASSERT_NE(ignored, std::string::npos);
  EXPECT_TRUE(Holds(all.substr(0, ignored), "\n  --write-prev-version"));
  EXPECT_TRUE(Holds(all.substr(ignored), "\n  --memprof-full-schema\n"));
}

TEST_F(Invocation, NoNameReversesItsLine) {
  Write("a", "x\u202ey:5:1\n 0: 5\n" + std::string(kPlain));
  Write("b", kPlain);
  Write("c", ":ir\nx\u202ey\n1\n1\n5\n");
  for (const Words& words : {Words{"top", "a"},
                             {"top", "c"},
                             {"peek", "a", "x\u202ey"},
                             {"diff", "a", "b"},
                             {"diff", "--markdown", "a", "b"}}) {
    const std::string out = Out(words);
    EXPECT_EQ(out.find("\u202e"), std::string::npos) << words[0];
    EXPECT_TRUE(Holds(out, "xae"));
  }
  EXPECT_TRUE(Fails({"top", "x\u202ey"}, R"(x\xe2\x80\xaey: )"));
}

}  // namespace
}  // namespace slimprof::test
