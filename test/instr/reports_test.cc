// The reports on instrumentation profiles, beyond what LLVM can judge.

#include <filesystem>

#include "instr/instr_test.h"
#include "nlohmann/json.hpp"

namespace slimprof::test {
namespace {

using Reports = InstrTest;
using nlohmann::json;

TEST_F(Reports, InfoCountsWhatTheFileHolds) {
  const json info =
      json::parse(Out({"info", "--json", Write("a", SmallProgram().Bytes())}));
  EXPECT_EQ(info["format"], "raw instrumentation");
  EXPECT_EQ(info["version"], 10);
  EXPECT_EQ(info["functions"], 3);
  EXPECT_EQ(info["covered_functions"], 2);
  EXPECT_EQ(info["zero_counters"], 3);
  EXPECT_EQ(info["value_sites"], 3);
  EXPECT_EQ(info["samples"], 30);
  EXPECT_TRUE(
      Holds(Out({"info", "a"}), "Functions           3, of which 2 ran\n"));
}

TEST_F(Reports, TopAddsUpTheHashesOfAName) {
  WriteWords("a", "a.cc;_Z1fv 1 2 10 20 g 1 1 25 g 2 1 45 never 1 1 0");
  EXPECT_EQ(Out({"top", "a"}),
            "  Count   Share  Function\n"
            "     70  70.00%  g\n"
            "     30  30.00%  a.cc;f()\n");
  EXPECT_EQ(Out({"top", "--folded", "a"}), "g 70\na.cc:f() 30\n");
}

TEST_F(Reports, ASecondRoundSuggestsItsFlag) {
  WriteWords("a", ":csir f 1152921504606846977 1 500");
  EXPECT_TRUE(Holds(Warnings({"top", "a"}), "give --cs"));
  EXPECT_TRUE(Holds(Out({"top", "--cs", "--strict", "a"}), "500 100.00%  f"));
}

TEST_F(Reports, DiffTellsChangedCodeFromChangedCounts) {
  WriteWords("old",
             "up 1 1 10 down 1 1 60 edited 1 1 20 gone 1 1 10 woke 1 1 0");
  WriteWords("new", "up 1 1 50 down 1 1 20 edited 2 1 20 woke 1 1 10");
  const json diff = json::parse(Out({"diff", "--json", "old", "new"}));
  for (const auto& [group, name] : {std::pair("hotter", "up"),
                                    {"colder", "down"},
                                    {"changed", "edited"},
                                    {"vanished", "gone"},
                                    {"appeared", "woke"}}) {
    ASSERT_EQ(diff[group].size(), 1) << group;
    EXPECT_EQ(diff[group][0]["name"], name);
  }
  EXPECT_NEAR(diff["similarity"], 0.3, 1e-9);
}

TEST_F(Reports, CheckListsTheFilesThatAreCutOrDamaged) {
  std::filesystem::create_directory("d");
  const std::string raw = SmallProgram().Bytes();
  Write("d/good", raw);
  EXPECT_EQ(Out({"check", "d/good"}),
            "d/good: ok, 3 functions, 30 counts, 0 warnings\n");
  EXPECT_TRUE(
      Fails({"check", "--min-functions=4", "d/good"}, "3 functions, but"));
  Write("d/cut", raw.substr(0, 300));
  Write("d/empty", "");
  Write("d/bad", raw + "garbage and more garbage");
  const ProgramResult result = Slimprof({"check", "d"});
  EXPECT_EQ(result.status, 1);
  for (const char* line :
       {"cut         d/cut: ", "damaged     d/bad: ", "empty       d/empty: ",
        "4 files: 1 ok, 1 cut, 1 damaged, 1 empty\n"})
    EXPECT_TRUE(Holds(result.out, line));
  const json verdict =
      json::parse(Slimprof({"check", "--json", "d/good", "d/cut"}).out);
  EXPECT_EQ(verdict["ok"], false);
  EXPECT_EQ(verdict["files"][1]["state"], "cut");
}

TEST_F(Reports, OverlapScoresOneClassOfRecords) {
  WriteWords("a", ":csir f 1 1 10 f 1152921504606846977 1 500");
  for (const Words& flags : {Words{}, Words{"--cs"}}) {
    EXPECT_TRUE(Holds(Out(Words{"overlap", "a", "a"} + flags),
                      "overlap: 1\n  Edge profile overlap: 100.000%"));
  }
  EXPECT_EQ(Out({"overlap", "a", WriteWords("zero", ":ir f 1 1 0")}),
            "Sum of edge counts for profile zero is 0.\n");
  EXPECT_TRUE(Fails({"overlap", "a", WriteWords("bad", ":ir f 1 1 5 g 1")},
                    "truncated"));
}

TEST_F(Reports, ShowKeepsBitmapsApartAndNeedsAHotCutoff) {
  WriteWords("a", "f 1 1 1 $1 3 g 1 1 2");
  EXPECT_EQ(Out({"show", "--text", "--all-functions", "a"}), Text({"a"}));
  EXPECT_TRUE(
      Fails({"show", "--hot-func-list", "--detailed-summary-cutoffs=5", "a"},
            "no row for the cutoff"));
}

}  // namespace
}  // namespace slimprof::test
