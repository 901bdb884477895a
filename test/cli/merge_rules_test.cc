// The rules of merging that hold for both kinds of profile.

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/either_kind.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

class MergeRules : public EitherKind {
 protected:
  MergeRules() { std::filesystem::create_directory("runs"); }

  static uint64_t Winner(const Words& words) {
    return Merged(words).at("f").version;
  }
};

TEST_P(MergeRules, TheInputThatStandsFirstWins) {
  Put("a", {{"f", {1, 1}}});
  Put("b", {{"f", {20, 2}}});
  Put("c", {{"f", {300, 3}}});
  Write("list", "2,c\na\n");
  EXPECT_EQ(Winner({"a", "b"}), 1);
  EXPECT_EQ(Winner({"a", "--weighted-input=3,b"}), 1);
  EXPECT_EQ(Merged({"--weighted-input=3,b", "a"}), (Functions{{"f", {60, 2}}}));
  EXPECT_EQ(Winner({"-f", "list", "--weighted-input=3,b", "a"}), 3);
  EXPECT_EQ(Winner({"--weighted-input=3,b", "-f", "list", "a"}), 2);
  EXPECT_EQ(Winner({"b", "-f", "list"}), 2);
  EXPECT_EQ(Winner({"--weighted-input=0.5,b", "--normalize", "a"}), 2);
}

TEST_P(MergeRules, AnInputThatIsAlsoTheOutputLoses) {
  Put("runs/new", {{"f", {5, 2}}, {"g", {1}}});
  Write("list", "old\nruns/new\n");
  for (const Words& words : {Words{"old", "runs/new"},
                             {"./old", "runs"},
                             {"--weighted-input=1,runs/new", "old"},
                             {"--weighted-input=1,old", "runs/new"},
                             {"-f", "list"}}) {
    Put("old", {{"f", {900, 1}}, {"g", {10}}});
    EXPECT_TRUE(
        Holds(Warnings(Words{"merge", "-o", "old"} + words), "runs/new wins"));
    EXPECT_EQ(Merged({"old"}), (Functions{{"f", {5, 2}}, {"g", {11}}}));
  }
}

TEST_P(MergeRules, InADirectoryTheVersionWithTheMostSamplesWins) {
  Put("runs/a", {{"f", {50, 1}}});
  Put("runs/b", {{"f", {30, 2}}});
  Put("runs/c", {{"f", {30, 2}}});
  EXPECT_EQ(Merged({"runs"}), (Functions{{"f", {60, 2}}}));
  Put("first", {{"f", {1, 1}}});
  EXPECT_EQ(Merged({"first", "runs"}), (Functions{{"f", {51, 1}}}));
  EXPECT_EQ(Merged({"runs", "first"}), (Functions{{"f", {60, 2}}}));
}

// So many inputs make several groups.
TEST_P(MergeRules, ALargeDirectoryIsDecidedOnlyAtItsEnd) {
  for (int i = 100; i < 300; ++i) {
    Put(absl::StrCat("runs/", i), {{"f", {1, i < 190 ? 1U : 2U}},
                                   {"g", {1, i % 3 == 0 ? 1U : 2U}},
                                   {"h", {1}}});
  }
  EXPECT_EQ(Merged({"runs"}),
            (Functions{{"f", {110, 2}}, {"g", {134, 2}}, {"h", {200}}}));
  EXPECT_EQ(Warnings({"merge", "-j", "4", "runs", "-o", "sum"}),
            Warnings({"merge", "-j", "1", "runs", "-o", "sum"}));
  Put("first", {{"g", {2, 1}}});
  EXPECT_EQ(Merged({"first", "--weighted-input=0.5,runs"}),
            (Functions{{"f", {55, 2}}, {"g", {35, 1}}, {"h", {100}}}));
  for (int i = 220; i < 300; ++i) PutDamaged(absl::StrCat("runs/", i));
  EXPECT_EQ(Merged({"--failure-mode=warn", "runs"}),
            (Functions{{"f", {90, 1}}, {"g", {80, 2}}, {"h", {120}}}));
}

TEST_P(MergeRules, AConflictTakesOneLineThatNamesTheWinnerAndTheOddInput) {
  for (int run = 10; run < 30; ++run) {
    Functions functions;
    for (int i = 100; i < 160; ++i)
      functions[absl::StrCat("f", i)] = {4, run == 10 ? 1U : 2U};
    Put(absl::StrCat("runs/", run), functions);
  }
  const std::string odd = Warnings({"merge", "runs", "-o", "sum"});
  EXPECT_EQ(std::ranges::count(odd, '\n'), 51);
  EXPECT_TRUE(odd.starts_with("warning: runs/10: f100: ")) << odd;
  EXPECT_TRUE(Holds(odd, "left out 4 "));
  EXPECT_TRUE(Holds(odd, "; runs/11 wins\n"));
  EXPECT_TRUE(Holds(odd, "10 more functions have such a mismatch"));
  const std::string many = Warnings({"merge", "runs/10", "runs", "-o", "sum"});
  EXPECT_EQ(std::ranges::count(many, '\n'), 51);
  EXPECT_TRUE(Holds(many, "left out 76 "));
  EXPECT_TRUE(Holds(many, "; runs/10 wins\n"));
}

TEST_P(MergeRules, ZerosNeverBeatCounts) {
  Put("zeros", {{"f", {0, 1}}});
  Put("ran", {{"f", {1, 1}}});
  Put("other", {{"f", {5, 2}}});
  const Functions other = {{"f", {5, 2}}};
  EXPECT_EQ(Merged({"zeros", "other"}), other);
  EXPECT_EQ(Merged({"zeros", "other", "ran"}), other);
  EXPECT_EQ(Merged({"zeros", "ran", "other"}), (Functions{{"f", {1, 1}}}));
  EXPECT_EQ(Merged(Words(100, "zeros") + Words{"other"}), other);
  EXPECT_EQ(Winner({"zeros", Put("more-zeros", {{"f", {0, 2}}})}), 1);
  const std::string warning =
      Warnings({"merge", "zeros", "other", "-o", "other"});
  EXPECT_TRUE(warning.starts_with("warning: zeros: f: ")) << warning;
  EXPECT_TRUE(warning.ends_with("; other wins\n")) << warning;
  EXPECT_EQ(Merged({"other"}), other);
}

TEST_P(MergeRules, LaterInputsDoNotTipADirectory) {
  Put("runs/a", {{"f", {3, 1}}});
  Put("runs/b", {{"f", {4, 2}}});
  Put("old", {{"f", {900, 1}}});
  Out({"merge", "old", "runs", "-o", "old"});
  EXPECT_EQ(Merged({"old"}), (Functions{{"f", {4, 2}}}));
}

TEST_P(MergeRules, ATabPartsNamesThatHoldSpaces) {
  Put("a", {{"old dir/a.c;f", {1}}, {"g", {2}}});
  Write("map", "old dir/a.c;f\tnew dir/a.c;f\ng h\n");
  EXPECT_EQ(Merged({"a", "-r", "map"}),
            (Functions{{"new dir/a.c;f", {1}}, {"h", {2}}}));
}

TEST_P(MergeRules, LlvmsBytesStayWithinReach) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  for (uint64_t i = 1; i < 9; ++i)
    Put(absl::StrCat("runs/", i * 37 % 11), {{"f", {i, i}}});
  Put("a", {{"f", {0, 1}}});
  Put("b", {{"f", {5, 2}}});
  const Words format =
      is_instr() ? Words{"-j", "1"} : Words{"--sample", "--extbinary"};
  const Words version = is_instr() ? Words{"--indexed-version=13"} : Words{};
  for (const Words& words : {Words{"runs"}, {"--weighted-input=2,b", "a"}}) {
    ASSERT_EQ(RunProgram(Words{"llvm-profdata-22", "merge", "-o", "llvm"} +
                         format + words)
                  .status,
              0);
    EXPECT_TRUE(SameBytes(Out(Words{"merge", "--llvm-order"} + version + words),
                          ReadFile("llvm")));
  }
}

TEST_P(MergeRules, AMergeFailsIfNoInputCanBeRead) {
  PutDamaged("bad");
  Put("good", {{"f", {1}}});
  for (const char* mode : {"--failure-mode=warn", "--failure-mode=all"}) {
    for (const Words& inputs :
         {Words{"bad"}, {"bad", "bad"}, {Write("empty", ""), "bad"}}) {
      EXPECT_EQ(Slimprof(Words{"merge", mode, "-o", "good"} + inputs).status, 1)
          << mode << " " << inputs[0];
    }
    EXPECT_EQ(Merged({mode, "bad", "good"}), (Functions{{"f", {1}}}));
  }
}

TEST_P(MergeRules, HardLinksAreRunsOfTheirOwn) {
  Put("runs/1", {{"f", {1}}});
  std::filesystem::create_hard_link("runs/1", "runs/2");
  std::filesystem::create_symlink("2", "runs/latest");
  EXPECT_EQ(Merged({"--strict", "runs"}), (Functions{{"f", {2}}}));
  std::filesystem::create_hard_link("runs/1", "sum");
  Out({"merge", "--strict", "runs", "-o", "sum"});
  EXPECT_EQ(Merged({"sum"}), (Functions{{"f", {2}}}));
}

TEST_P(MergeRules, OnlyAnEarlierOutputInADirectoryIsReplaced) {
  Put("runs/a", {{"f", {1}}});
  Put("runs/b", {{"f", {2}}});
  for (const Words& output : {Words{"-o", "runs/all"},
                              {"-o", "runs/all.gz"},
                              {"-o", "runs/all", "--text"}}) {
    for (int night = 0; night < 2; ++night)
      Out(Words{"merge", "runs"} + output);
    EXPECT_EQ(Merged({output[1]}), (Functions{{"f", {3}}}));
    std::filesystem::remove(output[1]);
  }
  const std::string refusal = "would replace its input";
  EXPECT_TRUE(Fails({"merge", "runs", "-o", "runs/a"}, refusal));
  EXPECT_TRUE(Fails({"check", "runs", "-o", "runs/a"}, refusal));
  const std::string raw = "\x81rforpl\xff" + std::string(200, '\0');
  const std::string other_kind =
      Out({"merge", "-"}, is_instr() ? kPlain : ":ir\nf\n7\n1\n1\n");
  for (const std::string& bytes : {raw, other_kind, std::string("notes\n")}) {
    Write("runs/c", bytes);
    EXPECT_TRUE(Fails({"merge", "runs", "-o", "runs/c"}, refusal));
    EXPECT_TRUE(Fails({"merge", "runs", "-o", "runs/c", "--text"}, refusal));
    EXPECT_EQ(ReadFile("runs/c"), bytes);
  }
}

TEST_P(MergeRules, AnUnreadableSubdirectoryIsNamed) {
  Put("runs/a", {{"f", {1}}});
  std::filesystem::create_directory("runs/locked");
  std::filesystem::permissions("runs/locked", std::filesystem::perms::none);
  // Root may read anything, until it gives that up.
  Words program = {BuiltProgram("slimprof")};
  if (geteuid() == 0) {
    REQUIRE_PROGRAM("setpriv");
    program =
        Words{"setpriv", "--bounding-set=-all", "--inh-caps=-all"} + program;
  }
  for (const char* command : {"merge", "check"}) {
    EXPECT_TRUE(Holds(RunProgram(program + Words{command, "runs"}).err,
                      "runs/locked: Permission denied"));
  }
  std::filesystem::remove("runs/locked");
}

TEST_P(MergeRules, NormalizingGivesTheSameCountsInAnyOrder) {
  Put("small", {{"f", {3}}});
  Put("large", {{"g", {1'000'000'000'000'000}}});
  // The weights add up to 0.900001, and the samples to 10^9 + 2.7.
  const Functions faint = {{"f", {999'998'892}}, {"g", {1111}}};
  EXPECT_EQ(Merged({"--normalize", "--weighted-input=0.9,small",
                    "--weighted-input=0.000001,large"}),
            faint);
  EXPECT_EQ(Merged({"--normalize", "--weighted-input=0.000001,large",
                    "--weighted-input=0.9,small"}),
            faint);
  // Here the samples add up to 3 * 10^-15 + 10^15.
  const Functions heavy = {{"f", {1}}, {"g", {999'999'999'999'999}}};
  const std::string tiny = "--weighted-input=0.000000000000001,small";
  EXPECT_EQ(Merged({"--normalize", tiny, "large"}), heavy);
  EXPECT_EQ(Merged({"--normalize", "large", tiny}), heavy);
}

TEST_P(MergeRules, UnderLlvmsNameTheContentDecidesToo) {
  std::filesystem::create_symlink(BuiltProgram("slimprof"), "llvm-profdata");
  Put("a", {{"f", {1}}});
  Write("junk", std::string(64, '\1'));
  for (const Words& words : {Words{"merge", "a"},
                             {"merge", "--failure-mode=all", "junk", "a"},
                             {"show", "a"},
                             {"overlap", "a", "a"}}) {
    EXPECT_EQ(RunProgram(Words{"./llvm-profdata"} + words).out, Out(words));
  }
  EXPECT_EQ(RunProgram({"./llvm-profdata", "merge", "--instr", "a"}).status,
            is_instr() ? 0 : 1);
}

TEST_P(MergeRules, ListsChooseWholeNames) {
  Put("a", {{"ore", {1}}, {"ore.cold", {2}}, {"core", {3}}, {"pit", {4}}});
  Write("ores", "ore\r\n\nore.cold\nabsent\n");
  Write("digits", GuidDigits("pit"));
  EXPECT_EQ(Merged({"a", "--function-list=ores"}),
            (Functions{{"ore", {1}}, {"ore.cold", {2}}}));
  EXPECT_EQ(
      Merged({"a", "--no-function-list=ores", "--no-function-list=digits"}),
      (Functions{{"core", {3}}}));
  EXPECT_EQ(Merged({"a", "--function-list=ores", "--function=^p",
                    "--no-function=cold"}),
            (Functions{{"ore", {1}}, {"pit", {4}}}));
  EXPECT_TRUE(
      Holds(Warnings({"merge", "a", "--function-list", Write("none", "")}),
            "none of these functions"));
  EXPECT_TRUE(Fails({"merge", "a", "--function-list=missing"}, "missing"));
  EXPECT_TRUE(Fails({"merge", "a", "--function-list=ores", "-o", "ores"},
                    "would replace"));
}

TEST_P(MergeRules, ShowAndOverlapTakeListsToo) {
  Put("a", {{"ore", {1}}, {"core", {3}}, {"pit", {4}}});
  Write("pits", "pit\n");
  Write("ores", "ore\ncore\n");
  for (const Words& words : {Words{"show", "a"}, {"overlap", "a", "a"}}) {
    const std::string pit = Out(words + Words{"--function=pit"});
    EXPECT_TRUE(Holds(pit, "pit"));
    EXPECT_EQ(Out(words + Words{"--function-list=pits"}), pit);
    EXPECT_EQ(Out(words + Words{"--no-function-list=ores",
                                words[0] == "show" ? "--all-functions"
                                                   : "--value-cutoff=0"}),
              pit);
  }
}

INSTANTIATE_TEST_SUITE_P(Both, MergeRules, testing::Values("Sample", "Instr"),
                         [](const auto& kind) { return kind.param; });

using InstrConflicts = CliTest;

// The records differ only in their sites and bitmaps.
TEST_F(InstrConflicts, CountersThatFitAddUpWhoeverWins) {
  Write("zeros", ":ir\nf\n7\n1\n0\n");
  Write("plain", ":ir\nf\n7\n1\n20\n");
  for (const std::string more : {"1\n1\n1\n1\n8:5\n", "$1\n0x3\n"}) {
    Write("rich", ":ir\nf\n7\n1\n5\n" + more);
    EXPECT_EQ(Text({"zeros", "rich", "plain"}),
              Text({Write("sum", ":ir\nf\n7\n1\n25\n" + more)}));
    EXPECT_EQ(Text({"plain", "rich"}),
              Text({Write("sum", ":ir\nf\n7\n1\n25\n")}));
    EXPECT_TRUE(Holds(Warnings({"merge", "plain", "rich", "-o", "sum"}),
                      " mismatch); plain wins\n"));
  }
}

using InstrReplacement = CliTest;

TEST_F(InstrReplacement, TracesGoOnlyIfAFlagAsks) {
  std::string text = ":ir\n:temporal_prof_traces\n150\n150\n";
  for (int i = 0; i < 150; ++i) text += "1\nf\n";
  const std::string limit = "--temporal-profile-trace-reservoir-size=";
  Out({"merge", limit + "150", "-", "-o", "a"}, text + "f\n7\n1\n5\n");
  EXPECT_TRUE(Fails({"merge", "a", "-o", "a"}, "its temporal traces"));
  Out({"merge", limit + "100", "a", "-o", "a"});
  // A sample of the same size is no less.
  Out({"merge", "a", "a", "-o", "a"});
}

TEST_F(InstrReplacement, TextWouldLoseATargetWithoutAName) {
  Out({"merge", "-", "-o", "a"}, ":ir\nf\n7\n1\n5\n1\n0\n1\n1\nelsewhere:5\n");
  EXPECT_TRUE(Fails({"merge", "--text", "a", "-o", "a"}, "text cannot hold"));
}

using SampleReplacement = CliTest;

TEST_F(SampleReplacement, AMemberInAnotherFormatIsNoEarlierOutput) {
  std::filesystem::create_directory("runs");
  Write("runs/a", "f:5:1\n 1: 5\n");
  const Words formats = {"--extbinary", "--binary", "--compbinary", "--gcc"};
  for (const std::string& held : formats) {
    for (const std::string& asked : formats) {
      Write("runs/b", Out({"merge", "-", held}, "g:7:1\n 1: 7\n"));
      EXPECT_EQ(
          Slimprof({"merge", "--text", asked, "runs", "-o", "runs/b"}).status,
          held == asked ? 0 : 1)
          << held << " " << asked;
    }
  }
  EXPECT_TRUE(Fails({"merge", "runs", "-o", "runs/b"}, "would replace"));
}

using SampleConflicts = CliTest;

TEST_F(SampleConflicts, AnInlineeIsDecidedOnItsOwn) {
  const auto with = [](int own, int inlined, int checksum) {
    return absl::StrCat("f:", own + inlined, ":0\n 1: ", own,
                        "\n 2: g:", inlined, "\n  1: ", inlined,
                        "\n  !CFGChecksum: ", checksum, "\n !CFGChecksum: 9\n");
  };
  std::filesystem::create_directory("runs");
  for (int i = 100; i < 250; ++i)
    Write(absl::StrCat("runs/", i), with(1, 1, i < 170 ? 1 : 2));
  Write("first", "f:5:0\n 1: 5\n !CFGChecksum: 9\n");
  // A function's total is the sum of its inputs', as in LLVM.
  EXPECT_EQ(Text({"first", "runs"}),
            "f:305:0\n 1: 155\n 2: g:80\n  1: 80\n  !CFGChecksum: 2\n "
            "!CFGChecksum: 9\n");
}

TEST_F(SampleConflicts, ContextsInALargeDirectoryAreDecidedAtItsEnd) {
  std::filesystem::create_directory("runs");
  for (int i = 100; i < 250; ++i) {
    Write(absl::StrCat("runs/", i),
          absl::StrCat("[m]:2:0\n 1: 2\n !CFGChecksum: 9\n[m:1 @ f]:1:0\n 1: "
                       "1\n !CFGChecksum: ",
                       i < 170 ? 1 : 2, "\n"));
  }
  EXPECT_EQ(Text({"runs"}),
            "[m]:300:0\n 1: 300\n !CFGChecksum: 9\n"
            "[m:1 @ f]:80:0\n 1: 80\n !CFGChecksum: 2\n");
}

}  // namespace
}  // namespace slimprof::test
