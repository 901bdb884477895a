#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

class Bisect : public CliTest {
 protected:
  Bisect() {
    std::string good = "only_good:1:0\n";
    std::string bad = "$(touch injected):1:0\n";
    for (int i = 10; i < 74; ++i) {
      absl::StrAppend(&good, "f", i, ":1:0\n");
      absl::StrAppend(&bad, "f", i, ":2:0\n");
    }
    Write("good", good);
    Write("bad", bad);
  }

  // In `judge`, `bad NAME` tells whether the candidate has BAD's function.
  static ProgramResult Search(const std::string& judge) {
    return Slimprof(
        {"bisect", "--text", "good", "bad", "--", "bash", "-c",
         R"(echo run >>runs; file=$1; bad() { grep -q "^$1:2:" "$file"; }; )" +
             judge,
         "judge"});
  }
  static std::string Causes(const std::string& judge) {
    const ProgramResult result = Search(judge);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out.substr(result.out.find('\n') + 1);
  }
  static size_t Runs() { return ReadFile("runs").size() / 4; }
};

TEST_F(Bisect, FindsOneFunctionInLogarithmicSteps) {
  EXPECT_EQ(Causes("! bad f42"), "This function fails alone:\n  f42\n");
  EXPECT_LE(Runs(), 2U + 7U + 2U);
  EXPECT_EQ(Shell("ls -A").out, "bad\ngood\nruns\n");
}

TEST_F(Bisect, FindsPairsAndSeparateCauses) {
  EXPECT_EQ(Causes("! { bad f11 && bad f70 || bad f30; }"),
            "This function fails alone:\n  f30\nThese functions fail "
            "together:\n  f11\n  f70\n");
}

TEST_F(Bisect, FindsFunctionsThatOneSideLacks) {
  EXPECT_EQ(
      Causes(
          R"(grep -q only_good "$SLIMPROF_CANDIDATE" && ! grep -q touch "$1")"),
      "This function fails alone:\n  $(touch injected)\nThis function fails "
      "alone:\n  only_good\n");
  EXPECT_FALSE(std::filesystem::exists("injected"));
}

TEST_F(Bisect, GoesAroundSkips) {
  EXPECT_EQ(Causes("bad f35 && ! bad f50 && exit 125; ! bad f60"),
            "This function fails alone:\n  f60\n");
  EXPECT_EQ(Causes("bad f41 && ! bad f42 && exit 125; ! bad f42"),
            "Some of these fail (skips hide which):\n  f41\n  f42\n");
}

TEST_F(Bisect, ResumesWithoutRepeatingAStep) {
  Causes("! bad f42");
  const size_t steps = Runs();
  for (const char* stop :
       {"exit 130", "kill -9 $$", "kill -TERM $PPID; sleep 1; exit 1",
        "kill -9 $PPID; exit 1"}) {
    std::filesystem::remove("runs");
    const std::string judge = absl::StrCat("if (($(wc -l <runs) == 5)); then ",
                                           stop, "; fi; ! bad f42");
    EXPECT_NE(Search(judge).status, 0);
    EXPECT_EQ(Causes(judge), "This function fails alone:\n  f42\n");
    EXPECT_EQ(Runs(), steps + 1) << stop;
  }
}

TEST_F(Bisect, RefusesASearchThatCannotWork) {
  EXPECT_TRUE(Fails({"bisect", "good", "bad", "--", "false"},
                    "good profile does not pass"));
  EXPECT_TRUE(Fails({"bisect", "good", "bad", "--", "true"}, "do not fail"));
  EXPECT_TRUE(
      Fails({"bisect", "good", "good", "--", "true"}, "same functions"));
  EXPECT_TRUE(Fails({"bisect", "good", "bad", "--", "./absent"},
                    "cannot run the command: ./absent"));
  EXPECT_TRUE(Fails({"bisect", "good", "bad", "--state=good", "--", "true"},
                    "not the state of this search"));
  EXPECT_EQ(Shell("ls -A").out, "bad\ngood\n");
}

}  // namespace
}  // namespace slimprof::test
