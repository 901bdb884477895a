// scripts/run_tests.sh, on a build of made-up tests.

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {
namespace {

class RunTests : public testing::Test {
 protected:
  RunTests() {
    build_.Write("CTestTestfile.cmake",
                 "add_test(passes true)\n"
                 "add_test(fails false)\n"
                 "add_test(skips [[" +
                     BuiltProgram("../test/always_skips") +
                     "]])\n"
                     "set_tests_properties(skips PROPERTIES "
                     "SKIP_REGULAR_EXPRESSION SKIPPED)\n");
  }

  ProgramResult Run(const std::string& setting,
                    const std::vector<std::string>& selection = {
                        "--without", "fails", "it is broken"}) const {
    std::vector<std::string> words = {
        "env",   "--unset=SLIMPROF_ALLOWED_SKIPS",   "--unset=SLIMPROF_NO_SKIP",
        setting, SourcePath("scripts/run_tests.sh"), build_.path()};
    words.insert(words.end(), selection.begin(), selection.end());
    return RunProgram(words);
  }

  TempDir build_;
};

TEST_F(RunTests, ListsWhatDidNotRunAndWhy) {
  ProgramResult result = Run("A=1");
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(result.out.ends_with(
      "Excluded, since it is broken:\n  fails\n\nSkipped:\n  skips: needs a "
      "judge\n"))
      << result.out;
  result = Run("A=1", {"--only", "passes", "time is short"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(result.out.ends_with(
      "Excluded, since time is short:\n  fails\n  skips\n\nSkipped: none.\n"))
      << result.out;
}

TEST_F(RunTests, FailsWithATestOrWithNone) {
  EXPECT_EQ(Run("A=1", {}).status, 1);
  EXPECT_EQ(Run("A=1", {"--only", "absent", "time is short"}).status, 1);
}

TEST_F(RunTests, FailsOnASkipThatIsNotAllowed) {
  EXPECT_EQ(Run("SLIMPROF_ALLOWED_SKIPS=other: *\nsk*: needs a judge").status,
            0);
  for (const char* setting :
       {"SLIMPROF_ALLOWED_SKIPS=skips: needs a corpus",
        "SLIMPROF_ALLOWED_SKIPS=", "SLIMPROF_NO_SKIP=1"}) {
    const ProgramResult result = Run(setting);
    EXPECT_EQ(result.status, 1) << setting;
    EXPECT_TRUE(result.out.ends_with("NOT ALLOWED: skips: needs a judge\n"))
        << result.out;
  }
}

}  // namespace
}  // namespace slimprof::test
