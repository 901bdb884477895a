// The files that directories and lists stand for.

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

class MergeInputs : public CliTest {
 protected:
  MergeInputs() { Write("a", kPlain); }

  static void Arrange(const std::string& script) {
    ASSERT_EQ(Shell("set -e; " + script).status, 0);
  }
  static std::string Times(int n) {
    return absl::StrCat("f:", 10 * n, ":", n, "\n 1: ", 10 * n, "\n");
  }
};

TEST_F(MergeInputs, ADirectoryGivesEachPathOnce) {
  Arrange("mkdir d; cp a d/a; cp a d/b; ln -s a d/latest; ln d/b d/same");
  EXPECT_EQ(Text({"--strict", "d"}), Times(3));
  EXPECT_EQ(Text({"d", "--weighted-input=2,d"}), Times(9));
}

TEST_F(MergeInputs, TwoWaysToADirectoryGiveItsFilesOnce) {
  std::filesystem::create_directory("runs");
  std::filesystem::create_directory_symlink("runs", "latest");
  Write("runs/a", kPlain);
  EXPECT_EQ(Text({"runs", "latest"}), kPlain);
  EXPECT_TRUE(Holds(Warnings({"merge", "runs", "latest"}), "latest: left out"));
}

TEST_F(MergeInputs, HiddenFilesAndBackupsAreLeftOut) {
  Arrange(
      "mkdir -p d/.old; for f in a a~ .a.x1 a.bak .old/a; do cp a d/$f; done");
  const ProgramResult result = Slimprof({"merge", "--text", "d"});
  EXPECT_EQ(result.out, kPlain);
  EXPECT_EQ(std::ranges::count(result.err, '\n'), 4);
  EXPECT_TRUE(Holds(result.err, "d/a~: left out, because it is a backup"));
  EXPECT_TRUE(Holds(result.err, "d/.old: left out, because it is hidden"));
  EXPECT_EQ(Text({"--strict", "d/a~", "d/.old"}), Times(2));
}

TEST_F(MergeInputs, LinksToDirectoriesAreFollowedOnce) {
  Arrange(
      "mkdir d e; cp a d; cp a e; ln -s ../e d/one; ln -s ../e d/two; "
      "ln -s ../d e/back; ln -s . d/self");
  EXPECT_EQ(Text({"--strict", "d"}), Times(2));
}

TEST_F(MergeInputs, ARedirectedOutputIsNoInput) {
  Arrange(R"(mkdir d; cp a d; "$0" merge --text d >d/sum)");
  EXPECT_EQ(ReadFile("d/sum"), kPlain);
}

TEST_F(MergeInputs, DirectoriesComeByNameOrInLlvmsOrder) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  Arrange(
      "mkdir -p d/m/n e; ln -s ../e d/link; "
      "for f in {d,d/m,d/m/n,e}/{q,b,z,k}; do cp a $f; done");
  const Words words = {"merge", "--sample", "--dump-input-file-list", "d"};
  const std::string llvm = RunProgram(Words{"llvm-profdata-22"} + words).out;
  EXPECT_EQ(Out(words + Words{"--llvm-order"}), llvm);
  EXPECT_EQ(Out(words), RunProgram({"env", "LC_ALL=C", "sort"}, llvm).out);
}

TEST_F(MergeInputs, WhatIsEmptyIsNamed) {
  Arrange("mkdir d");
  EXPECT_TRUE(Fails({"merge"}, "no input files specified"));
  EXPECT_TRUE(
      Fails({"merge", "d"}, "no input files specified: the directory d "));
  EXPECT_TRUE(Fails({"merge", "-f", Write("list", "# none\n")},
                    "no input files specified: the list list is empty"));
}

TEST_F(MergeInputs, AListedPathMayHoldAComma) {
  Arrange("mkdir cc=clang,os=linux; cp a cc=clang,os=linux; cp a 3,a");
  Write("list", "cc=clang,os=linux/a\n2,cc=clang,os=linux/a\n3,a\n");
  EXPECT_EQ(Text({"-f", "list"}), Times(6));
  EXPECT_TRUE(Fails({"merge", "-f", Write("list", "a\nx,a\n")}, "list:2:"));
  EXPECT_TRUE(Fails({"merge", "-f", Write("list", "0,a\n")}, "weight"));
}

TEST_F(MergeInputs, AListMayBeCompressed) {
  Arrange("echo 2,a | gzip >list");
  EXPECT_EQ(Text({"-f", "list"}), Times(2));
}

TEST_F(MergeInputs, MoreInputsThanOpenFiles) {
  Out({"merge", "a", "-o", "a"});
  EXPECT_EQ(
      Shell(
          R"(yes a | head -300 >list; ulimit -n 32; "$0" merge --text -j 4 -f list)")
          .out,
      Times(300));
}

}  // namespace
}  // namespace slimprof::test
