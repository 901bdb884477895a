// The rules of a merge, above all where they are not LLVM's.

#include <filesystem>

#include "instr/instr_test.h"

namespace slimprof::test {
namespace {

using Merging = InstrTest;

TEST_F(Merging, AValueThatIsNewToItsSiteKeepsItsWeight) {
  WriteWords("a", "f 1 1 1 1 1 1 1 8:5");
  WriteWords("b", "f 1 1 1 1 1 1 2 8:1 32:7");
  EXPECT_EQ(Brief({"a", "--weighted-input=10,b"}),
            "f 1 1 11 1 1 1 2 32:70 8:15");
}

TEST_F(Merging, ASiteIsCutOnlyWhenItIsWritten) {
  std::string many = "f 1 1 1 1 1 1 255";
  for (int size = 1; size <= 255; ++size) many += absl::StrCat(" ", size, ":3");
  WriteWords("many", many);
  WriteWords("rare", "f 1 1 1 1 1 1 1 999:2");
  EXPECT_TRUE(Holds(Brief({"many", "rare", "rare"}), " 255 999:4 1:3 "));
  EXPECT_EQ(Out({"merge", "many", "rare", "rare"}),
            Out({"merge", "rare", "rare", "many"}));
  EXPECT_TRUE(Holds(Warnings({"merge", "many", "rare"}), "dropped at 1 site"));
}

TEST_F(Merging, AnInputCountsWholeOrNotAtAll) {
  WriteWords("good", "f 1 1 1");
  WriteWords("bad", "f 1 1 10 g 1 1 x");
  EXPECT_TRUE(Fails({"merge", "bad", "good", "-o", "out"},
                    "error: no profile can be merged"));
  EXPECT_FALSE(std::filesystem::exists("out"));
  for (const char* mode : {"--failure-mode=all", "--failure-mode=warn"}) {
    EXPECT_EQ(Brief({mode, "bad", "good"}), "f 1 1 1");
    EXPECT_TRUE(Fails({"merge", mode, "bad"}, "no profile can be merged"));
  }
  EXPECT_TRUE(Fails({"merge", "--failure-mode=warn", "good", "gone"},
                    "gone: No such file"));
  EXPECT_TRUE(
      Fails({"merge", "--failure-mode=warn", "good", "bad", "-o", "bad"},
            "will not replace this input"));
}

TEST_F(Merging, AWildCounterFailsARawFileAndWarnsInOthers) {
  Write("raw",
        RawProfile{{{"calm"}, {"steep", 1, {uint64_t{1} << 60U}}}}.Bytes());
  EXPECT_TRUE(Fails({"merge", "raw"},
                    "excessively large counter value suggests corrupted "
                    "profile data: 1152921504606846976, in \"steep\""));
  EXPECT_EQ(Brief({"raw", "--no-function=^steep$"}), "calm 1 1 1");
  WriteWords("text", "steep 1 1 1152921504606846976");
  for (const char* command : {"merge", "check"})
    EXPECT_TRUE(Holds(Warnings({command, "text"}), "in \"steep\""));
  EXPECT_EQ(
      Warnings({"merge", WriteWords("pseudo", "f 1 1 18446744073709551615")}),
      "");
}

TEST_F(Merging, PseudoCountsAndTheLargestHashesStay) {
  WriteWords("a", "f 18446744073709551615 2 18446744073709551614 1");
  EXPECT_EQ(Brief({"--weighted-input=3,a"}),
            "f 18446744073709551615 2 18446744073709551614 3");
}

TEST_F(Merging, ConflictsAreReportedInLlvmsWords) {
  WriteWords("a", "f 1 1 1 g 1 1 1 $1 1 h 1 1 1 1 1 1 0");
  WriteWords("b", "f 1 2 1 1 g 1 1 1 h 1 1 1");
  EXPECT_EQ(Warnings({"merge", "a", "b"}),
            "warning: b: f: function basic block count change detected "
            "(counter mismatch); left out 2 counts; a wins\n"
            "warning: b: g: function bitmap size change detected (bitmap size "
            "mismatch); a wins\n"
            "warning: b: h: function value site count change detected (counter "
            "mismatch); a wins\n");
}

TEST_F(Merging, KindsOfInstrumentationMixOnlyIfTheirCountersDo) {
  const auto raw = [this](const char* name, uint64_t flags) {
    return Write(name, RawProfile{{{"f"}}, 10, flags}.Bytes());
  };
  EXPECT_TRUE(
      Fails({"merge", raw("fe", 0), raw("ir", kIr)}, "ir: Merge IR generated"));
  EXPECT_TRUE(Fails({"merge", "ir", "fe"}, "fe: Merge IR generated"));
  EXPECT_TRUE(Fails({"merge", "--failure-mode=all", "fe", "ir", "-o", "fe"},
                    "will not replace this input"));
  EXPECT_EQ(Brief({"--failure-mode=all", "fe", "ir"}), "f 1 1 1");
  EXPECT_TRUE(
      Holds(Warnings({"merge", "--mix-kinds", "fe", "ir"}), "is marked IR"));
  EXPECT_EQ(Warnings({"merge", "fe", WriteWords("text", ":fe f 1 1 1")}), "");
  EXPECT_TRUE(
      Fails({"merge", "ir", "text"},
            "Merge IR generated profile with Clang generated profile."));
  EXPECT_TRUE(
      Fails({"merge", "ir", raw("entry", kIr | kEntryFirst)}, "other edges"));
  EXPECT_TRUE(Fails({"merge", "entry", "ir"}, "ir: the counters"));
  Write("libraries", ReadFile("fe") + ReadFile("ir"));
  EXPECT_EQ(Brief({"libraries", "libraries"}), "f 1 1 4");
  EXPECT_TRUE(Fails({"merge", "libraries", "entry"}, "other edges"));
  EXPECT_TRUE(
      Fails({"merge", Write("all", ReadFile("libraries") + ReadFile("entry"))},
            "other edges"));
  EXPECT_TRUE(Fails({"merge", "ir", raw("bytes", kIr | kOneByte)},
                    "bytes: a compiler would lose the counts"));
  EXPECT_TRUE(Fails({"merge", "bytes", "ir"}, "ir: a compiler would lose"));
  EXPECT_TRUE(
      Holds(Warnings({"merge", "--mix-kinds", "ir", "bytes"}), "one-byte"));
}

TEST_F(Merging, RenamingFollowsTargetsAndTraces) {
  WriteWords("a",
             ":temporal_prof_traces 1 1 1 f,g,x, f 1 1 1 1 0 1 2 g:2 h:3 g 1 1 "
             "2 h 1 1 3 x 1 1 0");
  EXPECT_EQ(Brief({"a", "--sparse", "-r", Write("map", "g h\n")}),
            ":temporal_prof_traces 1 1 1 f,h, f 1 1 1 1 0 1 1 h:5 h 1 1 5");
}

TEST_F(Merging, EmptyFilesAreCountedAndDoNotDecideTheKind) {
  Write("a.profraw", "");
  Write("run.profraw", SmallProgram().Bytes());
  const ProgramResult result = Slimprof({"merge", "a.profraw", "run.profraw"});
  EXPECT_EQ(result.out, Out({"merge", "run.profraw"}));
  EXPECT_TRUE(Holds(result.err, "1 of 2 inputs is empty: a.profraw"));
  const std::string nothing = Out({"merge", "a.profraw"});
  EXPECT_TRUE(nothing.starts_with("\xfflprofi\x81"));
  EXPECT_EQ(Out({"merge", "--sparse", Write("b", "")}), nothing);
  EXPECT_EQ(Out({"merge", "--instr", "b"}), nothing);
  EXPECT_TRUE(Fails({"merge", "b"}, "b: "));
}

TEST_F(Merging, ContentDecidesUnlessAFlagDoes) {
  Write("run", SmallProgram().Bytes());
  Write("samples", kPlain);
  EXPECT_TRUE(Fails(
      {"merge", "--failure-mode=warn", "samples", "run"},
      "samples is a sample profile, and run is an instrumentation profile"));
  const ProgramResult piped =
      Slimprof({"merge", "--failure-mode=warn", "run", "-"}, kPlain);
  EXPECT_EQ(piped.out, "");
  EXPECT_TRUE(Holds(piped.err, "error: the inputs are of mixed kinds: run is"));
  EXPECT_EQ(Text({"--sparse", "samples"}), kPlain);
  EXPECT_TRUE(
      Holds(Warnings({"merge", "--scale=2", "run"}), "--scale is ignored"));
  for (const std::string link : {"./llvm-profdata", "./llvm-profdata-19"}) {
    std::filesystem::create_symlink(BuiltProgram("slimprof"), link);
    EXPECT_TRUE(Holds(RunProgram({link, "show", "--instr", "samples"}).err,
                      "forgot to use the --sample"));
    EXPECT_EQ(Run({link, "merge", "--sample", "--text", "samples"}), kPlain);
    EXPECT_EQ(Run({link, "merge", "run"}), Out({"merge", "run"}));
  }
}

TEST_F(Merging, PipesPackedFilesAndAnOutputAmongTheInputs) {
  std::filesystem::create_directory("d");
  Write("d/run", SmallProgram().Bytes());
  const std::string twice = Out({"merge", "d/run", "d/run"});
  EXPECT_EQ(Shell("zstd <d/run | $0 merge - <(cat d/run) | cat").out, twice);
  EXPECT_EQ(Shell("gzip <d/run >z && $0 merge z z").out, twice);
  for (int i = 0; i < 2; ++i) Out({"merge", "d", "-o", "d/all"});
  Out({"merge", "d/all", "d/run", "-o", "d/all"});
  EXPECT_EQ(Text({"d/all"}), Text({"d/run", "d/run"}));
}

// Enough programs and runs for workers to meet new names while others add.
TEST_F(Merging, ConcurrentRunsGiveTheExactSumInOneOrder) {
  constexpr uint64_t kRuns = 60;
  Words inputs;
  for (uint64_t run = 0; run < kRuns; ++run) {
    RawProfile raw{.flags = kIr};
    for (uint64_t i = 0; i < 1500; ++i) {
      raw.functions.push_back(
          {absl::StrCat("f", i < 1000 ? 0 : run / 3, "_", i),
           i % 100 == 0 ? run % 7 : 1,
           {i % 5 == run % 5 ? run : 0, 0}});
    }
    raw.functions[1].sites[1] = {{{run % 9, run}}};
    inputs.push_back(Write(absl::StrCat("r", run), raw.Bytes()));
    if (run % 10 == 9) Out({"merge", inputs.back(), "-o", inputs.back()});
  }
  const std::string alone = Out(Words{"merge", "-j=1"} + inputs);
  EXPECT_TRUE(SameBytes(Out(Words{"merge", "-j=8"} + inputs), alone));
  EXPECT_TRUE(Holds(
      Out({"info", Write("sum", alone)}),
      absl::StrCat("count         ", 300 * kRuns * (kRuns - 1) / 2, "\n")));
  EXPECT_EQ(Out(Words{"check", "-j=8"} + inputs), "60 files: 60 ok\n");
}

}  // namespace
}  // namespace slimprof::test
