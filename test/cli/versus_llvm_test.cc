// The same command lines go to llvm-profdata-22 and to slimprof.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/cli_test.h"
#include "support/llvm_output.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

class VersusLlvm : public CliTest {
 protected:
  void SetUp() override { REQUIRE_PROGRAM("llvm-profdata-22"); }

  static ProgramResult Llvm(const Words& words) {
    return RunProgram(Words{"llvm-profdata-22", words[0], "--sample"} +
                      Words(words.begin() + 1, words.end()));
  }

  static void ExpectSameMerge(const Words& flags) {
    SCOPED_TRACE(absl::StrJoin(flags, " "));
    const ProgramResult ours = Slimprof(Words{"merge", "-o", "ours"} + flags);
    const ProgramResult llvms = Llvm(Words{"merge", "-o", "llvms"} + flags);
    ASSERT_EQ(ours.status, llvms.status) << ours.err << llvms.err;
    if (ours.status != 0) return;
    std::string expected = ReadFile("llvms");
    if (std::ranges::count(flags, "--use-md5") != 0 &&
        std::ranges::count(flags, "--text") == 0) {
      // We keep the uniq flag that LLVM sets only if it does not hash.
      constexpr size_t kNameFlags = 62;
      constexpr char kUniq = 4;
      const std::string unhashed =
          LlvmMerge(flags + Words{"--use-md5=0", "--output-size-limit=0"});
      expected[kNameFlags] = static_cast<char>(expected[kNameFlags] |
                                               (unhashed[kNameFlags] & kUniq));
    }
    EXPECT_TRUE(SameProfileFile(ReadFile("ours"), expected));
    if (llvms.err.ends_with("are filtered.\n") &&
        !llvms.err.starts_with("warning")) {
      EXPECT_TRUE(Holds(
          ours.err,
          llvms.err.substr(llvms.err.rfind('\n', llvms.err.size() - 2) + 1)));
    }
  }

  enum class Rows : bool { kOrdered, kMayTie };

  static void ExpectSameReport(const Words& words, Rows rows = Rows::kOrdered) {
    SCOPED_TRACE(absl::StrJoin(words, " "));
    const ProgramResult ours = Slimprof(words);
    const ProgramResult llvms = Llvm(words);
    ASSERT_EQ(ours.status, llvms.status) << ours.err << llvms.err;
    if (rows == Rows::kOrdered) {
      EXPECT_TRUE(SameBytes(ours.out, llvms.out));
    } else {
      EXPECT_TRUE(SameBytes(absl::StrJoin(SortedLines(ours.out), "\n"),
                            absl::StrJoin(SortedLines(llvms.out), "\n")));
    }
  }
};

// Nested, contexts, probes, contexts with probes, vtables.
class RandomVersusLlvm : public VersusLlvm,
                         public testing::WithParamInterface<int> {
 protected:
  static constexpr int kRounds = 24;

  const TextShape shape_ = {.contexts = GetParam() == 1 || GetParam() == 3,
                            .probes = GetParam() == 2 || GetParam() == 3,
                            .attributes = GetParam() == 3,
                            .vtables = GetParam() == 4};

  // A file in a random format that holds all of a random profile.
  std::string Input(Dice& dice, const std::string& name, bool md5 = false) {
    Write(name, RandomText(dice, shape_));
    Words flags = {name};
    if (shape_.vtables)
      flags.emplace_back("--extbinary-write-vtable-type-prof");
    if (md5) return Write(name, LlvmMerge(flags + Words{"--use-md5"}));
    if (dice.OneIn(3)) return name;
    if (dice.OneIn(3)) flags.emplace_back("--compress-all-sections");
    if (GetParam() == 0 && dice.OneIn(3)) flags = {name, "--binary"};
    return Write(name, LlvmMerge(flags));
  }

  Words RandomFormat(Dice& dice, bool md5) {
    if (dice.OneIn(3)) return {"--text"};
    if (!md5 && !shape_.vtables && dice.OneIn(6)) return {"--binary"};
    Words flags;
    if (md5 || dice.OneIn(4)) flags.emplace_back("--use-md5");
    if (dice.OneIn(4)) flags.emplace_back("--compress-all-sections");
    if (dice.OneIn(4)) flags.emplace_back("-gen-partial-profile=1");
    if (!shape_.contexts && dice.OneIn(4)) flags.emplace_back("--split-layout");
    if (dice.OneIn(4))
      flags.push_back("--prof-sym-list=" +
                      Write("symbols", "zeta\nf0\nalpha\n"));
    if (shape_.vtables)
      flags.push_back(
          absl::StrCat("--extbinary-write-vtable-type-prof=", dice.Below(2)));
    return flags;
  }

  Words RandomReshaping(Dice& dice, bool md5) {
    Words flags;
    if (dice.OneIn(5))
      flags.push_back(md5 ? "--function=f0"
                          : dice.Pick<std::string>(
                                {"--function=^f|uniq", "-function=[0-9]E"}));
    if (dice.OneIn(6)) flags = flags + Words{"--no-function", "f4"};
    if (shape_.contexts) {
      if (dice.OneIn(3)) flags.emplace_back("--sample-trim-cold-context");
      if (dice.OneIn(3)) flags.emplace_back("--sample-merge-cold-context");
      flags.push_back(absl::StrCat("--sample-frame-depth-for-cold-context=",
                                   1 + dice.Below(3)));
      flags.push_back(dice.Pick<std::string>(
          {"--profile-summary-cold-count=0x400",
           "--profile-summary-cutoff-cold=990000", "-j=2"}));
      if (dice.OneIn(4)) flags.emplace_back("--profile-summary-contextless=0");
    }
    if (!shape_.vtables && dice.OneIn(4))
      flags.emplace_back("--convert-sample-profile-layout=flat");
    if (GetParam() == 0 && !md5 && dice.OneIn(4)) {
      flags = flags +
              Words{"-r", Write("renames",
                                "# old new\nf0 f4\nf8 brand_new\nf4 f12\n")};
    }
    if (GetParam() == 0 && dice.OneIn(4))
      flags = flags + Words{"--output-size-limit=1500"};
    return flags;
  }
};

TEST_P(RandomVersusLlvm, Merge) {
  for (int seed = 0; seed < 2 * kRounds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice((GetParam() * 1000) + seed);
    const bool md5 = dice.OneIn(5);
    Words flags = RandomFormat(dice, md5);
    flags = flags + RandomReshaping(dice, md5);
    for (uint64_t i = dice.Below(3); i < 3; ++i) {
      const std::string input = Input(dice, absl::StrCat("in", i), md5);
      flags.push_back(dice.OneIn(2)
                          ? input
                          : absl::StrCat("--weighted-input=", 1 + dice.Below(9),
                                         ",", input));
    }
    ExpectSameMerge(flags);
  }
}

TEST_P(RandomVersusLlvm, Show) {
  for (int seed = 0; seed < kRounds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice((GetParam() * 1000) + seed);
    const std::string input = Input(dice, "in", dice.OneIn(5));
    ExpectSameReport({"show", input, "--detailed-summary"});
    ExpectSameReport({"show", input, "--hot-func-list"}, Rows::kMayTie);
    ExpectSameReport({"show", input, "--show-sec-info-only"});
    if (GetParam() == 0)
      ExpectSameReport(
          {"show", input,
           dice.Pick<std::string>({"--json", "--show-format=json"})});
  }
}

TEST_P(RandomVersusLlvm, Overlap) {
  for (int seed = 0; seed < kRounds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice((GetParam() * 1000) + seed);
    const bool md5 = dice.OneIn(5);
    const std::string base = Input(dice, "base", md5);
    const std::string test = Input(dice, "test", md5);
    if (dice.OneIn(2))
      Out({"merge", base, test, "-o", test});  // So that much is in common.
    ExpectSameReport({"overlap", base, test});
    ExpectSameReport(
        {"overlap", base, test,
         dice.Pick<std::string>({"--value-cutoff=100",
                                 "--similarity-cutoff=900000", "--function=1"}),
         dice.Pick<std::string>({"--profile-summary-hot-count=50",
                                 "--profile-summary-cutoff-hot=999900"})},
        Rows::kMayTie);
  }
}

INSTANTIATE_TEST_SUITE_P(Kinds, RandomVersusLlvm, testing::Range(0, 5));

TEST_F(VersusLlvm, NestsContexts) {
  Write("in",
        "[m]:90:2\n 1: 20 f:20\n 2.1: 70 g:30\n[m:1 @ f]:40:20\n 1: 20\n 3: 20 "
        "g:20\n"
        "[m:1 @ f:3 @ g]:25:20\n 0: 25\n[m:2.1 @ g]:31:30\n 0: 31\n[x:1 @ "
        "g]:5:5\n 0: 5\n");
  for (const char* format : {"--text", "--extbinary"}) {
    ExpectSameMerge({"in", format, "--convert-sample-profile-layout=nest"});
  }
  ExpectSameMerge({"in", "--text", "--convert-sample-profile-layout=nest",
                   "--generate-merged-base-profiles"});
}

TEST_F(VersusLlvm, MasksDiscriminatorsByPass) {
  Write("in",
        "f:10:1\n 1.1: 1\n 1.257: 2 g:2\n 1.16385: 4 g:1\n 1.1048577: 8\n "
        "1.67108865: 16\n 2.257: i:3\n  1.513: 3\n");
  for (const char* pass : {"Base", "Pass1", "Pass2", "Pass3", "PassLast"}) {
    ExpectSameMerge({"in", "--profile-isfs",
                     absl::StrCat("--fs-discriminator-pass=", pass)});
  }
}

TEST_F(VersusLlvm, ListsInputsInItsOrder) {
  std::filesystem::create_directories("runs/deep");
  for (const char* name : {"a", "b c", "runs/x", "runs/.y", "runs/deep/z"})
    Write(name, kPlain);
  Write("list", "# weights\n 5,a \n\nb c\n7,runs\n");
  Write("flags", "-f list '--weighted-input=2,b c'\n@more");
  Write("more", "\"a\" a");
  ExpectSameReport({"merge", "--dump-input-file-list", "@flags", "runs"});
  ExpectSameMerge({"@flags", "runs"});
}

TEST_F(VersusLlvm, AgreesOnUsageErrors) {
  Write("a", kPlain);
  for (const Words& flags : std::vector<Words>{
           {"--bogus"},
           {"--tex"},
           {"-j4"},
           {"--text=1"},
           {"--use-md5=yes"},
           {"--use-md5", "false"},
           {"--topn=1"},
           {"missing"},
           {"@missing"},
           {"--weighted-input=0,a"},
           {"--weighted-input=0x2,a"},
           {"--weighted-input=a"},
           {"--function=("},
           {"--failure-mode=never"},
           {"--output-size-limit=1"},
           {"--supplement-instr-with-sample=a"},
           {"--prof-sym-list=missing"},
           {"-r", "a"},
           {"-f"},
           // These are all accepted.
           {"--sparse", "-j", "4", "--zero-counter-threshold=0.5"},
           {"--binary", "--text"},
           {"--use-md5="},
           {"-use-md5=TRUE", "--use-md5=0"},
           {"--", "a"},
           {"--text", "--use-md5", "--split-layout"}}) {
    ExpectSameMerge(Words{"a"} + flags);
  }
  ExpectSameReport(
      {"show", "a", "--counts", "--text", "--value-cutoff=3", "--function=f"});
  ExpectSameReport(
      {"show", "a", "--all-functions", "--function=g", "--topn=1"});
  ExpectSameReport({"show", "a", "--json", "--function=f"});
  ExpectSameReport({"show", "a", "--show-format=yaml"});
  ExpectSameReport({"overlap", "a", "--cs", Write("zero", "f:0:0\n 1: 0\n")});
  ExpectSameReport({"overlap", "a", Write("contexts", kContexts)});
}

TEST_F(VersusLlvm, ShowsSymbols) {
  Out({"merge", Write("a", kPlain), "--prof-sym-list",
       Write("symbols", "b\na\n"), "-o", "a"});
  ExpectSameReport({"show", "a", "--show-prof-sym-list"});
  ExpectSameMerge({"a", "--drop-profile-symbol-list", "--prof-sym-list",
                   Write("more", "c\n")});
  ExpectSameMerge({"a", "--profile-symbol-list-cutoff=1"});
}

class CorpusVersusLlvm : public VersusLlvm {
 protected:
  void SetUp() override {
    REQUIRE_CORPUS();
    VersusLlvm::SetUp();
  }
};

TEST_F(CorpusVersusLlvm, MergesTheFleet) {
  const Words fleet =
      CorpusFiles("profiles/android") + CorpusFiles("profiles/kernel");
  ExpectSameMerge(fleet);
  EXPECT_TRUE(
      SameBytes(Out(Words{"merge", "-j", "1"} + fleet), ReadFile("ours")));
  EXPECT_TRUE(
      SameBytes(Out(Words{"merge", "-j", "5"} + fleet), ReadFile("ours")));
}

TEST_F(CorpusVersusLlvm, ShowsAndOverlaps) {
  std::string previous;
  for (const std::string& path :
       CorpusFiles("profiles/android") + CorpusFiles("profiles/kernel")) {
    ExpectSameReport({"show", path, "--detailed-summary", "--hot-func-list"},
                     Rows::kMayTie);
    if (std::filesystem::file_size(path) < 500000)
      ExpectSameReport({"show", path, "--json"});
    if (!previous.empty())
      ExpectSameReport({"overlap", previous, path, "--value-cutoff=1000"},
                       Rows::kMayTie);
    previous = path;
  }
}

}  // namespace
}  // namespace slimprof::test
