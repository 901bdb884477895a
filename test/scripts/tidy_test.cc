// scripts/tidy.py, with a Clang that only logs the files that it is given.

#include <filesystem>
#include <string>
#include <utility>

#include "support/checks.h"

namespace slimprof::test {
namespace {

// The files that are checked when a.cc includes a.h and then has `rest`.
std::string CheckedFiles(const std::string& header, const std::string& rest) {
  const TempDir root;
  for (const auto& [program, body] :
       {std::pair("clang++-0", ""), {"clang-tidy-0", "basename $3 >>log"}}) {
    std::filesystem::permissions(
        root.Write(program, std::string("#!/bin/sh\n") + body + "\n"),
        std::filesystem::perms::owner_all);
  }
  root.Write("compile_commands.json", "[]");
  root.Write("a.h", header);
  root.Write("a.cc", "#include \"a.h\"\n" + rest);
  const ProgramResult result = RunProgram(
      {"bash", "-c",
       R"(cd "$0" && PATH=$0:$PATH python3 -B "$1" 0 . a.* >&2 && sort log)",
       root.path(), SourcePath("scripts/tidy.py")});
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

TEST(TidyScript, ChecksAHeaderAloneIfItsSourceCouldHideAMissingInclude) {
  REQUIRE_PROGRAM("python3");
  const std::string costly = "#include \"absl/status/statusor.h\"\n";
  EXPECT_EQ(CheckedFiles("", costly), "a.cc\na.h\n");
  EXPECT_EQ(CheckedFiles(costly, costly), "a.cc\n");
  EXPECT_EQ(CheckedFiles("", ""), "a.cc\n");
}

}  // namespace
}  // namespace slimprof::test
