// examples/annotate in opt and in clang, beside LLVM's own loader.

#include "absl/strings/str_replace.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/sampled_program.h"
#include "slimprof/backend.h"
#include "support/checks.h"
#include "support/process.h"

namespace slimprof::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kBranchy = R"(int hot(), cold();
extern "C" int work(int x) {
  if (x > 3)
    return hot() + 1;
  return cold() * 3;
})";

class PluginTest : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    REQUIRE_PROGRAM("opt-22");
    REQUIRE_PROGRAM("llvm-profdata-22");
  }

  static std::string Plugin() { return BuiltProgram("../annotate.so"); }
  ProgramResult Opt(const std::string& profile,
                    const std::string& backend = "lazy") const {
    return RunProgram({"opt-22", "-S", "-load-pass-plugin=" + Plugin(),
                       "-passes=slimprof-annotate",
                       "-slimprof-profile=" + profile,
                       "-slimprof-backend=" + backend, dir_.Path("in.ll")});
  }
  std::unique_ptr<llvm::Module> Parsed(const ProgramResult& result) {
    EXPECT_EQ(result.status, 0) << result.err;
    llvm::SMDiagnostic error;
    return llvm::parseIR({result.out, "out"}, error, context_);
  }
  static uint64_t EntryOf(const llvm::Module& module) {
    return module.getFunction("work")->getEntryCount().value().getCount();
  }
  static llvm::SmallVector<uint32_t> WeightsOf(const llvm::Module& module) {
    llvm::SmallVector<uint32_t> weights;
    EXPECT_TRUE(llvm::extractBranchWeights(
        *module.getFunction("work")->front().getTerminator(), weights));
    return weights;
  }

  TempDir dir_;
  llvm::LLVMContext context_;
};

TEST_F(PluginTest, SetsWhatLlvmsLoaderSetsOnEveryBackend) {
  Compile(dir_, context_, kBranchy,
          {"-fprofile-sample-use=" + dir_.Write("none", "x:1:1\n"), "-Xclang",
           "-disable-llvm-passes"});

  for (const char* lines :
       {"work:2000:1000\n 1: 1000\n 2: 900\n 3: 100\n 4: 1000\nother:5:5\n 1: "
        "5\n",
        "[main:3 @ work]:1500:700\n 1: 700\n 2: 650\n 3: 50\n 4: 700\n[other:1 "
        "@ work]:500:300\n 1: 300\n 2: 250\n 3: 50\n 4: 300\n"}) {
    const std::string profile = dir_.Write(
        "in.prof", LlvmMerge({"--extbinary", dir_.Write("in.txt", lines)}));
    const auto llvms = Parsed(
        RunProgram({"opt-22", "-S", "-passes=sample-profile",
                    "-sample-profile-use-profi=false",
                    "-sample-profile-file=" + profile, dir_.Path("in.ll")}));
    for (const Backend backend : AllBackends()) {
      const auto ours = Parsed(Opt(profile, std::string(backend.name())));
      EXPECT_EQ(EntryOf(*ours), EntryOf(*llvms));
      EXPECT_EQ(WeightsOf(*ours), WeightsOf(*llvms));
      EXPECT_EQ(ours->getProfileSummary(false),
                llvms->getProfileSummary(false));
    }
  }
}

TEST_F(PluginTest, GivesACallThatStaysTheCountsOfItsInlinee) {
  // Callees stand first, and `twice` has two calls at one location.
  Compile(dir_, context_, R"(int hot(), cold();
extern "C" __attribute__((noinline)) int work(int x) {
  if (x > 3)
    return hot() + 1;
  return cold() * 3;
}
extern "C" __attribute__((noinline)) int middle(int x) { return work(x); }
extern "C" int top(int x) { return middle(x); }
extern "C" int twice(int x) { return work(x) + work(x + 1); })",
          {"-fprofile-sample-use=" + dir_.Write("none", "x:1:1\n"), "-Xclang",
           "-disable-llvm-passes"});
  const std::string deep =
      "top:3000:1000\n 0: middle:3000\n  0: work:3000\n   1: 1000\n   2: 990\n "
      "  3: 10\n   4: 1000\n";
  const std::string twice =
      "twice:900:300\n 0: work:900\n  1: 300\n  2: 100\n  3: 200\n  4: 300\n";
  const std::string own = "work:150:50\n 1: 50\n 2: 20\n 3: 30\n 4: 50\n";
  for (const auto& [text, entries] :
       {std::pair(deep, 1000U),
        {twice, 300U},
        {absl::StrCat(deep, twice, own), 1350U},
        {absl::StrCat(twice, "  !Attributes: 4\n", own), 50U}}) {
    SCOPED_TRACE(text);
    const std::string profile = dir_.Write("in.prof", text);
    const auto llvms = Parsed(
        RunProgram({"opt-22", "-S", "-passes=sample-profile",
                    "-sample-profile-use-profi=false",
                    "-sample-profile-file=" + profile, dir_.Path("in.ll")}));
    EXPECT_EQ(EntryOf(*llvms), entries + 1);
    for (const Backend backend : AllBackends()) {
      const auto ours = Parsed(Opt(profile, std::string(backend.name())));
      EXPECT_EQ(EntryOf(*ours), EntryOf(*llvms));
      EXPECT_EQ(WeightsOf(*ours), WeightsOf(*llvms));
    }
  }
}

TEST_F(PluginTest, RunsInClang) {
  const std::string profile =
      dir_.Write("in.prof", "work:2000:1000\n 1: 1000\n 2: 900\n 3: 100\n");
  const auto module = Compile(
      dir_, context_, kBranchy,
      {"-fpass-plugin=" + Plugin(), "-mllvm", "-slimprof-profile=" + profile});
  EXPECT_EQ(EntryOf(*module), 1001U);
  EXPECT_EQ(WeightsOf(*module), (llvm::SmallVector<uint32_t>{901, 101}));
}

TEST_F(PluginTest, WeighsByProbes) {
  const ProfileKind kind = {.flag = "-fpseudo-probe-for-profiling",
                            .probes = true};
  const std::string made =
      MakeProfile(*Compile(dir_, context_, kBranchy, {kind.flag}), kind);
  const std::string checksum =
      made.substr(made.find(" !CFG"), made.find("main:") - made.find(" !CFG"));
  // Clang numbers each block, and then its calls.
  const auto module = Parsed(Opt(dir_.Write(
      "in.prof", "work:99:9\n 1: 1000\n 2: 900\n 4: 100\n" + checksum)));
  EXPECT_EQ(WeightsOf(*module), (llvm::SmallVector<uint32_t>{901, 101}));
  const std::string uncalled = dir_.Write(
      "uncalled",
      "[main:3 @ work]:2000:0\n 1: 1000\n 2: 900\n 4: 100\n" + checksum);
  // LLVM's loader leaves other functions alone.
  dir_.Write("in.ll", absl::StrReplaceAll(
                          ReadFile(dir_.Path("in.ll")),
                          {{"#0 = {", "#0 = { \"use-sample-profile\""}}));
  EXPECT_EQ(EntryOf(*Parsed(Opt(uncalled))),
            EntryOf(*Parsed(RunProgram(
                {"opt-22", "-S", "-passes=sample-profile",
                 "-sample-profile-file=" + uncalled, dir_.Path("in.ll")}))));
}

TEST_F(PluginTest, ABadProfileIsADiagnostic) {
  Compile(dir_, context_, kBranchy);
  std::string cut =
      LlvmMerge({"--extbinary", dir_.Write("in.txt", "work:9:9\n 1: 9\n")});
  cut.resize(cut.size() - 3);
  for (const auto& [profile, cause] :
       {std::pair(dir_.Path("absent"), "absent: No such file"),
        {dir_.Write("cut", cut), "truncated"},
        {dir_.Write("bad", "work:1:1\n x\n"), "bad:2: "},
        {"", "give a profile"}}) {
    const ProgramResult result = Opt(profile);
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(result.err.starts_with("error: ")) << result.err;
    EXPECT_TRUE(Holds(result.err, cause));
  }
  const ProgramResult stale =
      Opt(dir_.Write("probes", "work:9:9\n 1: 9\n !CFGChecksum: 5\n"));
  EXPECT_TRUE(Holds(stale.err, "warning: " + dir_.Path("probes") +
                                   ": not used for work, since its probes"));
  EXPECT_FALSE(Parsed(stale)->getFunction("work")->getEntryCount());
}

TEST_F(PluginTest, ExportsNothingOfTheLibrary) {
  const std::string symbols =
      RunProgram({"nm", "--dynamic", "--defined-only", "--demangle", Plugin()})
          .out;
  EXPECT_TRUE(Holds(symbols, "llvmGetPassPluginInfo"));
  EXPECT_EQ(symbols.find("slimprof::"), std::string::npos) << symbols;
}

}  // namespace
}  // namespace slimprof::test
