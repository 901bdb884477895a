// The summary of a merge of trimmed profiles, against that of their wholes.

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"
#include "slimprof/backends/arena.h"
#include "slimprof/read.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

class SumOfParts : public CliTest, public testing::WithParamInterface<bool> {
 protected:
  // A recording of `program`, whose counts fall steeply and vary by a third,
  // and its hottest tenth as `path`.part.
  void Record(const std::string& path, const std::string& program) {
    std::string text;
    for (uint64_t i = 1; i <= 400; ++i) {
      const uint64_t count = (30'000'000 + dice_.Below(10'000'000)) / (i * i);
      const std::string name = absl::StrCat(program, i);
      absl::StrAppend(&text, GetParam() ? "[m:1 @ " + name + "]" : name, ":",
                      count, ":1\n 1: ", count, "\n");
    }
    Out({"merge", "-", "-o", path}, text);
    Out({"trim", path, "--top=40", "-o", path + ".part"});
  }

  static Summary SummaryOf(const Words& words) {
    Out(Words{"merge", "-o", "sum"} + words);
    return Value(Value(ReadProfile("sum", ArenaBackend())).GetSummary());
  }
  static double Hot(const Summary& summary) {
    return static_cast<double>(summary.Threshold(kHotCutoff).value_or(0));
  }
  static void ExpectAlike(const Words& parts, const Words& wholes) {
    const Summary estimate = SummaryOf(parts);
    const Summary truth = SummaryOf(wholes);
    EXPECT_EQ(estimate.total_count, truth.total_count);
    EXPECT_NEAR(Hot(estimate) / Hot(truth), 1, 0.2) << parts[0];
    // That is what the estimate is for.
    EXPECT_GT(Hot(SummaryOf(parts + Words{"--recompute-summary"})),
              1.3 * Hot(truth));
  }

  Dice dice_{1};
};

TEST_P(SumOfParts, APartAddedToItselfHasTwiceItsThresholds) {
  Record("a", "f");
  const Summary estimate = SummaryOf({"a.part", "a.part"});
  const Summary truth = SummaryOf({"a", "a"});
  EXPECT_EQ(Hot(estimate), Hot(truth));
  EXPECT_EQ(estimate.total_count, truth.total_count);
  EXPECT_EQ(estimate.num_counts, truth.num_counts);
  EXPECT_EQ(estimate.num_functions, truth.num_functions);
  EXPECT_EQ(Hot(SummaryOf({"--weighted-input=0.5,a.part", "--normalize",
                           "--weighted-input=1.5,a.part"})),
            Hot(truth));
  EXPECT_EQ(Hot(SummaryOf(Words(100, "a.part"))), 50 * Hot(truth));
}

TEST_P(SumOfParts, ThresholdsAreNearThoseOfTheWholes) {
  Record("a", "f");
  Record("b", "f");
  Record("other", "g");
  ExpectAlike({"a.part", "b.part"}, {"a", "b"});
  ExpectAlike({"other.part", "a.part"}, {"other", "a"});
  ExpectAlike({"--weighted-input=9,a.part", "b"},
              {"--weighted-input=9,a", "b"});
}

TEST_P(SumOfParts, RecomputingGivesLlvmsBytes) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  Record("a", "f");
  Record("b", "f");
  Out({"merge", "--recompute-summary", "a.part", "b.part", "-o", "ours"});
  Write("llvm", LlvmMerge({"--extbinary", "a.part", "b.part"}));
  EXPECT_EQ(Out({"show", "--detailed-summary", "ours"}),
            Out({"show", "--detailed-summary", "llvm"}));
  // The metadata of contexts is in the order of a hash table there.
  if (!GetParam()) {
    EXPECT_TRUE(SameBytes(ReadFile("ours"), ReadFile("llvm")));
  }
}

INSTANTIATE_TEST_SUITE_P(Contexts, SumOfParts, testing::Bool());

}  // namespace
}  // namespace slimprof::test
