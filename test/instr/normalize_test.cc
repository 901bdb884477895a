// Fractional weights and --normalize, on instrumentation profiles.

#include "instr/instr_test.h"

namespace slimprof::test {
namespace {

using Normalizing = InstrTest;

TEST_F(Normalizing, FractionsThatAddUpToAWholeNumberGiveLlvmsBytes) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  WriteWords("a", ":ir f 1 3 7 0 1001 1 0 1 2 g:5 h:3 g 2 1 5 h 3 1 3");
  const std::string expected = LlvmMerged({"a", "a"});
  EXPECT_TRUE(SameBytes(
      Out({"merge", "--weighted-input=0.37,a", "--weighted-input=1.63,a"}),
      expected));
  EXPECT_TRUE(SameBytes(Out({"merge", "--normalize", "a", "a"}), expected));
}

TEST_F(Normalizing, TheSumIsRoundedOnceAndNeverToZero) {
  WriteWords("a", ":ir f 1 3 700 0 1");
  EXPECT_EQ(Brief({"--weighted-input=0.01,a"}), ":ir f 1 3 7 0 1");
  std::string list;
  for (int i = 0; i < 250; ++i) list += "0.01,a\n";
  for (const char* threads : {"1", "4"})
    EXPECT_EQ(Brief({"-f", Write("list", list), "-j", threads}),
              ":ir f 1 3 1750 0 3");
}

TEST_F(Normalizing, CountersAndValuesGetTheMeanSize) {
  WriteWords("a", ":ir f 1 2 600 300 1 0 1 1 g:90");
  WriteWords("b", ":ir g 2 1 100");
  const std::string expected = ":ir f 1 2 333 167 1 0 1 1 g:50 g 2 1 500";
  EXPECT_EQ(Brief({"--normalize", "a", "b"}), expected);
  Write("empty", "");
  WriteWords("zero", ":ir g 2 1 0");
  WriteWords("cut", ":ir g 2 5 1000");
  const Words all = {
      "--normalize", "--failure-mode=all", "empty", "zero", "b", "cut", "a"};
  EXPECT_EQ(Brief(all), expected);
  EXPECT_TRUE(Holds(Warnings(Words{"merge"} + all),
                    "zero: it has no counts to normalize"));
}

TEST_F(Normalizing, TheValuesOfAnInputWithoutCountsTakeNoShareInAnyOrder) {
  WriteWords("a", ":ir g 2 1 30");
  WriteWords("b", ":ir g 2 1 10");
  WriteWords("values", ":ir f 1 1 0 1 0 1 1 g:90");
  const std::string expected = ":ir f 1 1 0 1 0 1 1 g:1 g 2 1 40";
  EXPECT_EQ(Brief({"--normalize", "values", "a", "b"}), expected);
  EXPECT_EQ(Brief({"--normalize", "b", "a", "values"}), expected);
}

TEST_F(Normalizing, PseudoCountsAreNeitherScaledNorCounted) {
  WriteWords("a", ":ir f 1 1 30 hot 2 1 18446744073709551615");
  WriteWords("b", ":ir g 3 1 10 warm 4 1 18446744073709551614");
  EXPECT_EQ(Brief({"--normalize", "a", "b"}),
            ":ir f 1 1 20 g 3 1 20 hot 2 1 18446744073709551615 warm 4 1 "
            "18446744073709551614");
}

TEST_F(Normalizing, ACounterSaturatesBelowThePseudoCounts) {
  WriteWords("a", ":ir f 1 2 10000000000000000000 10");
  EXPECT_EQ(Brief({"--weighted-input=2.5,a"}),
            ":ir f 1 2 18446744073709551613 25");
  EXPECT_TRUE(
      Holds(Warnings({"merge", "--weighted-input=2.5,a"}), "counter overflow"));
}

TEST_F(Normalizing, AWildCounterThatIsLeftOutDoesNotCount) {
  WriteWords("a", ":ir f 1 1 30 wild 2 1 1000000000000000000");
  WriteWords("b", ":ir g 3 1 10");
  EXPECT_EQ(Brief({"--normalize", "--no-function=wild", "a", "b"}),
            ":ir f 1 1 20 g 3 1 20");
}

}  // namespace
}  // namespace slimprof::test
