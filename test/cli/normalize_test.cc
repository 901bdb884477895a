// Fractional weights and --normalize, on sample profiles.

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

class Normalize : public CliTest {
 protected:
  // A function with one line.
  static std::string Line(const std::string& name, uint64_t count) {
    return absl::StrCat(name, ":", count, ":0\n 1: ", count, "\n");
  }
  std::string List(const std::string& line, int times) const {
    std::string list;
    for (int i = 0; i < times; ++i) absl::StrAppend(&list, line, "\n");
    return Write("list", list);
  }
};

TEST_F(Normalize, AFractionMultipliesEveryCountAndMakesNoneZero) {
  Write("a", "f:100:9\n 1: 1 g:1\n 2: 0\n 3: 30 g:20\n 4: i:60\n  1: 55\n");
  EXPECT_EQ(Text({"--weighted-input=0.1,a"}),
            "f:10:1\n 1: 1 g:1\n 2: 0\n 3: 3 g:2\n 4: i:6\n  1: 6\n");
  Write("c", kContexts);
  EXPECT_EQ(Text({"--weighted-input=.5,c", "c"}),
            "[m]:30:3\n 1: 30 f:5\n[m:1 @ f]:15:2\n 1: 15\n");
}

TEST_F(Normalize, FractionsThatAddUpToAWholeNumberGiveLlvmsBytes) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  REQUIRE_CORPUS("profiles");
  const std::string real =
      CorpusPath("profiles/android/libbinder.2025-03-14.afdo");
  const std::string expected =
      LlvmMerge({"--extbinary", "--weighted-input=3," + real});
  for (const Words& words :
       {Words{"--weighted-input=0.37," + real, "--weighted-input=2.63," + real},
        {"--weighted-input=3.0," + real},
        {"--normalize", real, "--weighted-input=2," + real}}) {
    EXPECT_TRUE(SameBytes(Out(Words{"merge"} + words), expected)) << words[0];
  }
}

// So many inputs make several groups.
TEST_F(Normalize, TheSumIsRoundedOnce) {
  Write("a", Line("f", 7) + Line("g", 1));
  EXPECT_EQ(Text({"-f", List("0.01,a", 250)}), Line("f", 18) + Line("g", 3));
}

TEST_F(Normalize, InputsGetTheirWeightedMeanSize) {
  Write("a", Line("f", 600) + Line("g", 300));
  Write("b", Line("h", 100));
  EXPECT_EQ(Text({"--normalize", "a", "b"}),
            Line("h", 500) + Line("f", 333) + Line("g", 167));
  // The mean is (900 + 3 * 100) / 4.
  EXPECT_EQ(Text({"--normalize", "a", "--weighted-input=3,b"}),
            Line("h", 900) + Line("f", 200) + Line("g", 100));
  EXPECT_EQ(Shell(R"(cat a | "$0" merge --text --normalize - <(cat b))").out,
            Text({"--normalize", "b", "a"}));
}

TEST_F(Normalize, ALateLargeInputLosesNoDetailOfTheEarlyOnes) {
  Write("a", Line("f", 2) + Line("g", 1));
  Write("b", Line("h", 3'000'000'000'003));
  Write("list", ReadFile(List("a", 99)) + "b\n");
  // The mean is 30,000,000,003.
  for (const char* threads : {"1", "4"}) {
    EXPECT_EQ(Text({"--normalize", "-f", "list", "-j", threads}),
              Line("f", 1'980'000'000'198) + Line("g", 990'000'000'099) +
                  Line("h", 30'000'000'003));
  }
}

TEST_F(Normalize, ANightlyMergeSettlesAndOldCountsFade) {
  Write("old", Line("gone", 1'000'000));
  Write("new", Line("f", 1000));
  for (int night = 0; night < 25; ++night) {
    Out({"merge", "--text", "--normalize", "--weighted-input=0.5,old", "new",
         "-o", "old"});
  }
  // The total tends to 1000 / (1 - 0.5), and a count never to 0.
  const Words lines = absl::StrSplit(ReadFile("old"), '\n');
  EXPECT_NEAR(std::stod(lines.at(1).substr(4)), 2000, 3);
  EXPECT_TRUE(ReadFile("old").ends_with(Line("gone", 1)));
}

TEST_F(Normalize, EmptyAndUnreadableInputsTakeNoShare) {
  Write("a", Line("f", 30));
  Write("b", Line("g", 10));
  Write("zero", Line("z", 0));
  Out({"merge", "a", "--function=none", "-o", "empty"});
  Write("bad", "f:1000:0\n 1: 1000\n ?\n");
  const ProgramResult result =
      Slimprof({"merge", "--text", "--normalize", "--failure-mode=all", "empty",
                "zero", "a", "bad", "b"});
  EXPECT_EQ(result.out, Line("f", 20) + Line("g", 20) + Line("z", 0));
  EXPECT_TRUE(Holds(result.err, "zero: it has no counts to normalize"));
  EXPECT_TRUE(Holds(result.err, "empty: it has no counts to normalize"));
  EXPECT_TRUE(Fails({"merge", "--normalize", "a", "bad"}, "bad:3"));
  EXPECT_EQ(Text({"--normalize", "zero"}), Line("z", 0));
}

TEST_F(Normalize, TheTotalsOfAnInputWithoutSamplesTakeNoShareInAnyOrder) {
  Write("a", Line("f", 30));
  Write("b", Line("f", 10));
  const std::string totals = "g:700:5\nf:100:0\n";
  Write("totals", totals);
  Words inputs = {"a", "b", "totals"};
  do {
    EXPECT_EQ(Text(Words{"--normalize"} + inputs), Line("f", 40) + "g:1:1\n");
  } while (std::ranges::next_permutation(inputs).found);
  EXPECT_EQ(Text({"--normalize", "totals"}), totals);
}

TEST_F(Normalize, OnlyWhatPassesSixtyFourBitsSaturates) {
  Write("a", Line("f", 10'000'000'000'000'000'000U) + Line("g", 10));
  const ProgramResult fits =
      Slimprof({"merge", "--text", "--weighted-input=1.5,a"});
  EXPECT_EQ(fits.out, Line("f", 15'000'000'000'000'000'000U) + Line("g", 15));
  EXPECT_FALSE(Holds(fits.err, "saturated"));
  const ProgramResult over =
      Slimprof({"merge", "--text", "--weighted-input=2.5,a"});
  EXPECT_EQ(over.out, Line("f", UINT64_MAX) + Line("g", 25));
  EXPECT_TRUE(Holds(over.err, "weighted counts are saturated"));
}

TEST_F(Normalize, AConflictCountsTheWeightedSamplesThatAreLeftOut) {
  Write("a", Line("f", 10) + " !CFGChecksum: 1\n");
  Write("b", Line("f", 40) + " !CFGChecksum: 2\n");
  EXPECT_TRUE(Holds(Warnings({"merge", "a", "--weighted-input=0.5,b"}),
                    "left out 20 samples"));
}

TEST_F(Normalize, ALonePartKeepsTheSummaryOfItsWhole) {
  Write("a", Line("f", 600) + Line("g", 400));
  Out({"trim", "--extbinary", "--top=1", "a", "-o", "part"});
  Out({"merge", "--normalize", "--weighted-input=0.5,part", "-o", "half"});
  EXPECT_TRUE(
      Holds(Out({"show", "--detailed-summary", "half"}), "Total count: 500\n"));
}

TEST_F(Normalize, ListsHoldFractionsAndPathsThatLookLikeThem) {
  Write("a", kPlain);
  Write("1.2,a", kPlain);
  Write("list", "0.250,a\n2.0,a\n1.2,a\n.5,1.2,a\n");
  EXPECT_EQ(Out({"merge", "--dump-input-file-list", "-f", "list"}),
            "0.25,a\n2,a\n1,1.2,a\n0.5,1.2,a\n");
  for (const std::string weight :
       {"0.0", ".", "-0.5", "1e-3", "1.2.3", "0.00000000000000000001"})
    EXPECT_TRUE(Fails({"merge", "--weighted-input=" + weight + ",a"},
                      "is not WEIGHT,FILE"));
}

}  // namespace
}  // namespace slimprof::test
