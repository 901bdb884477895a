// The same command lines go to llvm-profdata-22 and to slimprof.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"
#include "support/llvm_output.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

bool Has(const Words& flags, const std::string& start) {
  return std::ranges::any_of(
      flags, [&](const std::string& flag) { return flag.starts_with(start); });
}

bool WritesExtended(const Words& flags) {
  return !Has(flags, "--text") && !Has(flags, "--binary");
}

// The words of a profile, as LLVM prints it.
Words WordsOf(const Words& inputs) {
  return absl::StrSplit(LlvmMerge(inputs + Words{"--text"}),
                        absl::ByAnyChar(" :[]\n"), absl::SkipEmpty());
}

// Whether any location has a discriminator of over 12 bits. No name here begins
// with a digit and has a dot.
bool HasWideDiscriminator(const Words& inputs) {
  return std::ranges::any_of(WordsOf(inputs), [](const std::string& word) {
    const size_t dot = word.find_first_not_of("0123456789");
    return dot != std::string::npos && word[dot] == '.' &&
           std::stoull(word.substr(dot + 1)) > 0xfff;
  });
}

class VersusLlvm : public CliTest {
 protected:
  void SetUp() override { REQUIRE_PROGRAM("llvm-profdata-22"); }

  static ProgramResult Llvm(const Words& words) {
    return RunProgram(Words{"llvm-profdata-22", words[0], "--sample"} +
                      Words(words.begin() + 1, words.end()));
  }

  // Leaves the outputs in "ours" and "llvms".
  static void MergeBoth(const Words& flags, const Words& llvm_flags) {
    const ProgramResult ours =
        Slimprof(Words{"merge", "-o", "ours", "--llvm-size-search"} + flags);
    const ProgramResult llvms =
        Llvm(Words{"merge", "-o", "llvms"} + llvm_flags);
    ASSERT_EQ(ours.status, 0) << ours.err;
    ASSERT_EQ(llvms.status, 0) << llvms.err;
    if (llvms.err.ends_with("are filtered.\n") &&
        !llvms.err.starts_with("warning")) {
      EXPECT_TRUE(Holds(
          ours.err,
          llvms.err.substr(llvms.err.rfind('\n', llvms.err.size() - 2) + 1)));
    }
  }

  // The file "llvms", with the two flags that LLVM loses. What is cut from
  // `whole_inputs` is flow-sensitive if they are.
  static std::string LlvmsWithFlags(const Words& flags,
                                    const Words& whole_inputs = {"llvms"}) {
    std::string bytes = ReadFile("llvms");
    if (!WritesExtended(flags)) return bytes;
    if (HasWideDiscriminator(whole_inputs)) SetFlowSensitiveFlag(bytes);
    // It sets the uniq flag only if it neither hashes names nor drops them.
    if (Has(flags, "--use-md5") || Has(flags, "--output-size-limit")) {
      constexpr size_t kNameFlags = 62;
      constexpr char kUniq = 4;
      const std::string whole =
          LlvmMerge(flags + Words{"--use-md5=0", "--output-size-limit=0"});
      bytes[kNameFlags] =
          static_cast<char>(bytes[kNameFlags] | (whole[kNameFlags] & kUniq));
    }
    return bytes;
  }

  // Both must succeed. LLVM also gets `truth`.
  static void ExpectSameMerge(const Words& flags, const Words& truth = {},
                              const Words& whole_inputs = {"llvms"}) {
    SCOPED_TRACE(absl::StrJoin(flags, " "));
    ASSERT_NO_FATAL_FAILURE(MergeBoth(flags, flags + truth));
    EXPECT_TRUE(SameProfileFile(ReadFile("ours"),
                                LlvmsWithFlags(flags + truth, whole_inputs)));
  }

  static void ExpectBothToRefuse(const Words& words) {
    SCOPED_TRACE(absl::StrJoin(words, " "));
    const ProgramResult ours = Slimprof(words);
    EXPECT_EQ(ours.status, 1) << ours.err;
    EXPECT_EQ(Llvm(words).status, 1);
  }

  enum class Rows : bool { kOrdered, kMayTie };

  static void ExpectSameReport(const Words& words, Rows rows = Rows::kOrdered) {
    SCOPED_TRACE(absl::StrJoin(words, " "));
    ProgramResult ours = Slimprof(words);
    ProgramResult llvms = Llvm(words);
    ASSERT_EQ(ours.status, 0) << ours.err;
    ASSERT_EQ(llvms.status, 0) << llvms.err;
    if (rows == Rows::kMayTie) {
      ours.out = WithTiesSorted(std::move(ours.out));
      llvms.out = WithTiesSorted(std::move(llvms.out));
    }
    EXPECT_TRUE(SameBytes(ours.out, llvms.out));
  }
};

// Nested, contexts, probes, contexts with probes, vtables.
class RandomVersusLlvm : public VersusLlvm,
                         public testing::WithParamInterface<int> {
 protected:
  static constexpr int kRounds = 24;
  static constexpr const char* kGuidOfF4 = "10064745020953272174";
  static constexpr const char* kGuidOfF0 = "2413157320367728842";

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

  // LLVM does not find a name among the GUIDs of contexts, so it is given
  // those.
  Words TrueFilters(const Words& flags, bool md5) const {
    Words truth;
    if (!md5 || !shape_.contexts) return truth;
    if (Has(flags, "--function"))
      truth.push_back(absl::StrCat("--function=(", kGuidOfF0, ")"));
    if (Has(flags, "--no-function"))
      truth.push_back(absl::StrCat("--no-function=(", kGuidOfF4, ")"));
    return truth;
  }

  // The symbol list follows a renaming, and loses a name that the inputs
  // mention and the result does not. LLVM is given the list that comes of that.
  Words TrueSymbols(const Words& flags, const Words& inputs) const {
    if (!Has(flags, "--prof-sym-list")) return {};
    const auto mentions = [](const Words& files, const std::string& name) {
      const Words words = WordsOf(files);
      return std::ranges::count(words, name) != 0 ||
             (name == "f0" && std::ranges::count(words, kGuidOfF0) != 0);
    };
    const std::string name = Has(flags, "-r") ? "f4" : "f0";
    const bool leaves =
        mentions(inputs, "f0") &&
        !mentions({Write("result", LlvmMerge(flags + inputs))}, name);
    return {"--prof-sym-list=" +
            Write("true-symbols", "zeta\nalpha\n" + (leaves ? "" : name))};
  }

  // What a size limit leaves has LLVM's functions, and the summary that LLVM
  // gives the whole.
  static void ExpectSamePart(const Words& flags, const Words& truth) {
    SCOPED_TRACE(absl::StrJoin(flags, " "));
    ASSERT_NO_FATAL_FAILURE(MergeBoth(flags, flags));
    auto expected = SectionsOf(LlvmsWithFlags(flags));
    const auto whole =
        SectionsOf(LlvmMerge(flags + truth + Words{"--output-size-limit=0"}));
    for (size_t i = 0; i < expected.size(); ++i) {
      if (expected[i].name == "ProfileSummarySection" ||
          expected[i].name == "ProfileSymbolListSection") {
        expected[i].bytes = whole.at(i).bytes;
      }
    }
    EXPECT_TRUE(SectionsOf(ReadFile("ours")) == expected);
    EXPECT_LE(ReadFile("ours").size(), 1500U);
  }
};

TEST_P(RandomVersusLlvm, Merge) {
  for (int seed = 0; seed < 2 * kRounds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice((GetParam() * 1000) + seed);
    const bool md5 = dice.OneIn(5);
    Words flags = RandomFormat(dice, md5);
    flags = flags + RandomReshaping(dice, md5);
    // Text is larger, and LLVM gives up on a limit that is far below the size.
    if (Has(flags, "--text") && Has(flags, "--output-size-limit"))
      flags.emplace_back("--output-size-limit=6000");
    Words inputs;
    for (uint64_t i = dice.Below(3); i < 3; ++i) {
      const std::string input = Input(dice, absl::StrCat("in", i), md5);
      inputs.push_back(
          dice.OneIn(2) ? input
                        : absl::StrCat("--weighted-input=", 1 + dice.Below(9),
                                       ",", input));
    }
    Words truth = TrueFilters(flags, md5);
    truth = truth + TrueSymbols(flags + truth, inputs);
    const bool flat = Has(flags, "--convert-sample-profile-layout=flat");
    if (Has(flags, "--binary") &&
        (shape_.probes || (shape_.contexts && !flat))) {
      ExpectBothToRefuse(Words{"merge", "-o", "out"} + flags + inputs);
    } else if (Has(flags, "--output-size-limit") && WritesExtended(flags)) {
      ExpectSamePart(flags + inputs, truth);
    } else {
      ExpectSameMerge(flags + inputs, truth, inputs);
    }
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
    // LLVM finds "1" among a GUID's digits. We never do: see pattern_test.cc.
    const char* filter = md5 ? "--value-cutoff=1" : "--function=1";
    ExpectSameReport(
        {"overlap", base, test,
         dice.Pick<std::string>(
             {"--value-cutoff=100", "--similarity-cutoff=900000", filter}),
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

TEST_F(VersusLlvm, ListsInputsInItsOrderIfAsked) {
  std::filesystem::create_directories("runs/deep");
  for (const char* name : {"a", "b c", "runs/x", "runs/y", "runs/deep/z"})
    Write(name, kPlain);
  Write("list", "# weights\n 5,a \n\nb c\n7,runs\n");
  Write("flags", "-f list '--weighted-input=2,b c'\n@more");
  Write("more", "\"a\" a");
  const Words list = {"merge", "--dump-input-file-list", "@flags", "runs"};
  EXPECT_EQ(Out(list + Words{"--llvm-order"}), Llvm(list).out);
  ExpectSameMerge({"@flags", "runs"});
}

TEST_F(VersusLlvm, AgreesOnUsageErrors) {
  Write("a", kPlain);
  for (const Words& flags :
       std::vector<Words>{{"--bogus"},
                          {"--tex"},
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
                          {"-f"}}) {
    ExpectBothToRefuse(Words{"merge", "-o", "out", "a"} + flags);
  }
  for (const Words& flags : std::vector<Words>{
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
  ExpectBothToRefuse({"show", "a", "--json", "--function=f"});
  ExpectBothToRefuse({"show", "a", "--show-format=yaml"});
  ExpectSameReport({"overlap", "a", "--cs", Write("zero", "f:0:0\n 1: 0\n")});
  ExpectBothToRefuse({"overlap", "a", Write("contexts", kContexts)});
}

TEST_F(VersusLlvm, ShowsSymbols) {
  Out({"merge", Write("a", kPlain), "--prof-sym-list",
       Write("symbols", "b\na\n"), "-o", "a"});
  ExpectSameReport({"show", "a", "--show-prof-sym-list"});
  ExpectSameMerge({"a", "--drop-profile-symbol-list", "--prof-sym-list",
                   Write("more", "c\n")});
  ExpectSameMerge({"a", "--profile-symbol-list-cutoff=1"});
}

TEST(TiedRows, AloneMayChangePlaces) {
  const std::string head = "f\n1\ng\n Total sample (%)  Function name\n";
  const std::string report = head + " 9 a\n 5 b\n 5 c\n";
  EXPECT_EQ(WithTiesSorted(head + " 9 a\n 5 c\n 5 b\n"), report);
  EXPECT_NE(WithTiesSorted(head + " 5 b\n 9 a\n 5 c\n"), report);
  EXPECT_NE(WithTiesSorted("f\ng\n1" + report.substr(5)), report);
}

class CorpusVersusLlvm : public VersusLlvm {
 protected:
  void SetUp() override {
    REQUIRE_CORPUS("profiles");
    VersusLlvm::SetUp();
  }
};

TEST_F(CorpusVersusLlvm, MergesTheFleet) {
  const Words fleet =
      CorpusFiles("profiles/android") + CorpusFiles("profiles/kernel");
  ASSERT_NO_FATAL_FAILURE(MergeBoth(fleet, fleet));
  std::string expected = ReadFile("llvms");
  SetFlowSensitiveFlag(expected);  // The kernels are flow-sensitive.
  EXPECT_TRUE(SameBytes(ReadFile("ours"), expected));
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
    ExpectSameReport({"show", path, "--json"});
    if (!previous.empty())
      ExpectSameReport({"overlap", previous, path, "--value-cutoff=1000"},
                       Rows::kMayTie);
    previous = path;
  }
}

}  // namespace
}  // namespace slimprof::test
