// Byte for byte beside llvm-profdata, wherever that loses nothing.

#include <filesystem>
#include <random>

#include "instr/instr_test.h"

namespace slimprof::test {
namespace {

// Runs of one made-up program, in which a few functions change their shape.
class RandomRuns {
 public:
  explicit RandomRuns(unsigned seed)
      : random_(seed), names_(1 + Below(seed % 3 == 0 ? 30 : 250)) {}

  RawProfile Next() {
    RawProfile raw{.flags = kIr, .build_id = absl::StrCat("id", Below(3))};
    for (uint64_t i = 0; i < names_; ++i) {
      if (Below(8) == 0) continue;
      const uint64_t odd = Below(40) == 0 ? 1 : 0;
      RawFunction& function = raw.functions.emplace_back(RawFunction{
          .name = absl::StrCat("f", i),
          .hash = i % 9 == 0 ? 977 * Below(6) : i,
          .counters = std::vector<uint64_t>(1 + (i % 4) + (i % 2 * odd)),
          .address = 16 * (1 + (i % 50 == 49 ? 0 : i)),
          .bitmap = std::string(i % 7 == 0 ? 1 + odd : 0,
                                static_cast<char>(Below(9)))});
      const bool ran = Below(2) == 0;
      for (uint64_t& count : function.counters) count = ran ? Below(50) : 0;
      if (i % 4 != 2) continue;
      function.sites[0].resize(2 + odd);
      function.sites[1].resize(i % 3);
      for (size_t kind = 0; kind < 2 && ran; ++kind) {
        for (auto& site : function.sites[kind]) {
          // Some addresses are of no function, and all become the value 0.
          for (uint64_t value = 16; value < 800; value += 8) {
            if (Below(5) == 0) site.push_back({value, 1 + Below(4)});
          }
          std::ranges::shuffle(site, random_);
        }
      }
    }
    return raw;
  }

 private:
  uint64_t Below(uint64_t limit) { return random_() % limit; }

  std::mt19937_64 random_;
  uint64_t names_;
};

class InstrVersusLlvm : public InstrTest {
 protected:
  void SetUp() override { REQUIRE_PROGRAM("llvm-profdata-22"); }

  Words WriteRuns(unsigned seed) {
    RandomRuns runs(seed);
    Words names;
    for (int i = 0; i < 5; ++i)
      names.push_back(Write(absl::StrCat("run", i), runs.Next().Bytes()));
    return names;
  }
  static void ExpectSameMerge(const Words& words) {
    const bool has_version =
        std::ranges::count(words, "--write-prev-version") != 0;
    EXPECT_TRUE(SameBytes(
        Out(Words{"merge"} +
            (has_version ? Words{"--llvm-order"} : kLikeLlvm22) + words),
        LlvmMerged(words)))
        << testing::PrintToString(words);
  }
  static void ExpectSameReport(const Words& words) {
    EXPECT_TRUE(SameBytes(Out(words), Llvm(words)))
        << testing::PrintToString(words);
  }
  static inline const Words kShowAll = {
      "show",         "--all-functions",   "--counts",
      "--ic-targets", "--memop-sizes",     "--show-vtables",
      "--topn=3",     "--hot-func-list",   "--detailed-summary",
      "--binary-ids", "--profile-version", "--temporal-profile-traces"};
};

TEST_F(InstrVersusLlvm, Merge) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Words runs = WriteRuns(seed);
    ExpectSameMerge(runs);
    ExpectSameMerge(runs + Words{"--text"});
    ExpectSameMerge({"--weighted-input=7,run0", "--sparse"});
    ExpectSameMerge(runs + Words{"--write-prev-version", "--function=[0-5]$",
                                 "--no-function=f1"});
    Write("indexed", LlvmMerged({"run0", "run1"}));
    ExpectSameMerge({"run3", "indexed", "run2", "indexed"});
    // First, since LLVM else gives a record the bitmap of the one before.
    Write("text", LlvmMerged({"run2", "--text"}));
    ExpectSameMerge({"text", "indexed"});
  }
}

TEST_F(InstrVersusLlvm, CountersStopAtTheCap) {
  WriteWords("a",
             "f 1 3 1 18446744073709551615 9223372036854775807 hot 1 1 "
             "18446744073709551614");
  WriteWords("b", "f 1 3 0 0 0 hot 1 1 18446744073709551615");
  Write("c", LlvmMerged({"b"}));
  // As text, since LLVM lets the summary's total wrap.
  ExpectSameMerge({"--text", "a", "c"});
  ExpectSameMerge({"--text", "b", "--weighted-input=5,a"});
  // After the header's 9 words, it is the summary's eighth.
  constexpr size_t kTotalAt = size_t{8} * (9 + 7);
  EXPECT_EQ(Out({"merge", "a", "c"}).substr(kTotalAt, 8),
            std::string(8, '\xff'));
}

TEST_F(InstrVersusLlvm, OlderVersionsHoldTheSameCounts) {
  REQUIRE_PROGRAM("llvm-profdata-16");
  Write("a", SmallProgram().Bytes());
  for (const std::string version : {"7", "9", "10", "11", "12", "13"}) {
    Out({"merge", "a", "-o", "b", "--indexed-version=" + version});
    EXPECT_EQ(
        Run({version.size() == 1 ? "llvm-profdata-16" : "llvm-profdata-22",
             "merge", "--text", "b"}),
        Llvm({"merge", "--text", "a"}));
    EXPECT_EQ(Text({"b"}), Text({"a"}));
  }
}

TEST_F(InstrVersusLlvm, ShowAndOverlap) {
  for (unsigned seed = 1; seed < 4; ++seed) {
    Write("sum", LlvmMerged(WriteRuns(seed)));
    for (const std::string file : {"run0", "sum"}) {
      ExpectSameReport(kShowAll + Words{file});
      for (const Words& flags : std::vector<Words>{
               {"--covered"},
               {"--function=1", "--value-cutoff=30", "--topn=900"},
               {"--list-below-cutoff", "--value-cutoff=9"},
               {"--showcs", "--detailed-summary",
                "--detailed-summary-cutoffs=900000,5"}})
        ExpectSameReport(Words{"show", file} + flags);
    }
    ExpectSameReport({"overlap", "run0", "run1", "--function=f1"});
    ExpectSameReport({"overlap", "run2", "sum", "--value-cutoff=60"});
  }
}

TEST_F(InstrVersusLlvm, SupplementWithSamples) {
  WriteWords("counts",
             ":ir hot 1 2 900000 80000 warm 1 2 300 200 zeros 1 4 0 0 0 1 "
             "scaled 1 3 2 1 1 1 1 1 1 8:2 a.cc;local 1 2 0 0 twice 1 2 0 0 "
             "twice 2 2 0 0 "
             "inlined 1 2 1 1 unsampled 1 2 0 0 short 1 1 0");
  for (const std::string local : {"local", "local.__uniq.1"}) {
    Write("samples",
          "zeros:9000:1\n 1: 9000\nscaled:9000:1\n 1: 8000\n 2: inlined:40\n  "
          "1: 40\n" +
              local +
              ":7000:1\n 1: 7000\ntwice:9000:1\n 1: 9000\nshort:9000:1\n 1: "
              "9000\n");
    for (const char* flag :
         {"--zero-counter-threshold=0.8", "--instr-prof-cold-threshold=400",
          "--sparse=false"}) {
      ExpectSameMerge({"counts", "--text",
                       "--supplement-instr-with-sample=samples",
                       "--suppl-min-size-threshold=2", flag});
    }
  }
}

class InstrFilesVersusLlvm : public InstrVersusLlvm {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("llvm-profdata-22");
    REQUIRE_PROGRAM("llvm-profdata-16");
  }

  void ExpectSameMergeAndShow(const std::string& path) {
    SCOPED_TRACE(path);
    const ProgramResult llvm =
        RunProgram({"llvm-profdata-22", "merge", path, "-o", "llvm.out"});
    const ProgramResult ours =
        Slimprof(Words{"merge", "--instr", path} + kLikeLlvm22);
    if (llvm.err.find("version mismatch") != std::string::npos) {
      ASSERT_EQ(ours.status, 0) << ours.err;
      const ProgramResult old =
          RunProgram({"llvm-profdata-16", "merge", "--text", path});
      const std::string text =
          Llvm({"merge", "--text", Write("ours", ours.out)});
      if (old.status == 0) {
        EXPECT_TRUE(SameBytes(text, old.out));
      }
      older_ += old.status == 0 ? 1 : 0;
      return;
    }
    ASSERT_EQ(ours.status, llvm.status) << ours.err;
    if (llvm.status != 0) return;
    // LLVM lets such a total wrap, so only the records can be equal.
    if (path.ends_with("/overflow-instr.proftext")) {
      EXPECT_TRUE(Holds(ours.err, "total count is saturated"));
      EXPECT_EQ(Text({Write("ours", ours.out)}), Text({"llvm.out"}));
      ++compared_;
      return;
    }
    EXPECT_TRUE(SameBytes(ours.out, ReadFile("llvm.out")));
    EXPECT_TRUE(SameBytes(Text({Write("text", Text({"llvm.out"}))}),
                          Text({"llvm.out"})));
    // LLVM ranks freed names if a file has two profiles.
    if (ours.out.size() < 100000 && !path.ends_with("/two.profraw"))
      ExpectSameReport(kShowAll + Words{path});
    ++compared_;
  }

  size_t compared_ = 0;  // With LLVM 22.
  size_t older_ = 0;     // With LLVM 16.
};

TEST_F(InstrFilesVersusLlvm, EachFeatureMergesAndShows) {
  for (const auto& entry :
       std::filesystem::directory_iterator(FixturePath("instr")))
    ExpectSameMergeAndShow(entry.path());
  EXPECT_GE(compared_, 21);
  EXPECT_GE(older_, 5);
}

TEST_F(InstrFilesVersusLlvm, CorpusFilesMergeAndShow) {
  REQUIRE_CORPUS("instr");
  for (const std::string& path : CorpusFiles("instr")) {
    // A heap profile, a list of names, and raw version 1.
    if (path.ends_with(".memprofraw") || path.ends_with(".remap") ||
        path.ends_with("2016.profraw"))
      continue;
    ExpectSameMergeAndShow(path);
  }
  EXPECT_GE(compared_, 42);
  EXPECT_GE(older_, 11);
}

}  // namespace
}  // namespace slimprof::test
