// --help and the man page.

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "docs/help.h"
#include "gtest/gtest.h"
#include "support/checks.h"

namespace slimprof::test {
namespace {

void ExpectFitsIn80Columns(const std::string& text) {
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (const std::string& line : lines) EXPECT_LE(line.size(), 80) << line;
}

std::string ManPagePath() { return BuiltShare("man/man1/slimprof.1"); }

TEST(Help, FitsIn80Columns) {
  ExpectFitsIn80Columns(HelpOf(""));
  for (const std::string& command : ListedCommands())
    ExpectFitsIn80Columns(HelpOf(command));
}

TEST(Help, ContinuesALongDescriptionInItsColumn) {
  EXPECT_TRUE(Holds(HelpOf("merge"), "3 for 16 (the input's,\n" +
                                         std::string(28, ' ') + "or 2)\n"));
}

TEST(ManPage, PassesTheLinter) {
  REQUIRE_PROGRAM("mandoc");
  const ProgramResult result =
      RunProgram({"mandoc", "-Tlint", "-Wwarning", ManPagePath()});
  EXPECT_EQ(result.out + result.err, "");
  EXPECT_EQ(result.status, 0);
}

TEST(ManPage, HasEveryFlagUnderItsCommand) {
  REQUIRE_PROGRAM("mandoc");
  // The filter removes the overstrikes that make type bold.
  const std::string page =
      RunProgram({"bash", "-c", R"(mandoc -Tascii "$0" | sed 's/.\x08//g')",
                  ManPagePath()})
          .out;
  ExpectFitsIn80Columns(page);
  for (const std::string& command : ListedCommands()) {
    const size_t start = page.find("\n   slimprof " + command + " [FLAGS]");
    ASSERT_NE(start, std::string::npos) << command;
    const std::string section =
        page.substr(start, page.find("\n   slimprof ", start + 1) - start);
    const std::set<std::string> words =
        absl::StrSplit(section, absl::ByAnyChar(" ,=\n"));
    for (const std::string& flag : ListedFlags(command))
      EXPECT_TRUE(words.contains(flag)) << command << " " << flag;
  }
  EXPECT_TRUE(Holds(page, "--remove='^__asan_'"));
}

TEST(ManPage, TakesItsDateFromAReproducibleBuild) {
  EXPECT_TRUE(Holds(RunProgram({"env", "SOURCE_DATE_EPOCH=86400",
                                BuiltProgram("slimprof"), "--print-man-page"})
                        .out,
                    ".TH SLIMPROF 1 1970-01-02 "));
}

}  // namespace
}  // namespace slimprof::test
