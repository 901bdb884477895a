// Every answer of the bridge beside that of LLVM's reader, on the same module.

#include "absl/strings/str_cat.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ProfileSummary.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Transforms/IPO/SampleContextTracker.h"
#include "llvm/sampled_program.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/llvm/module_profile.h"
#include "support/checks.h"
#include "support/process.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

namespace sp = llvm::sampleprof;
using Targets = std::vector<std::pair<uint64_t, uint64_t>>;

Targets ByGuid(const std::vector<CallTarget>& targets) {
  Targets plain;
  for (const auto& [callee, count] : targets)
    plain.emplace_back(static_cast<uint64_t>(callee.guid()), count);
  return plain;
}

}  // namespace

void PrintTo(const ProfileKind& kind, std::ostream* out) { *out << kind.name; }

namespace {

class AnswersTest : public testing::TestWithParam<ProfileKind> {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    REQUIRE_PROGRAM("llvm-profdata-22");
  }

  void Build(const ProfileKind& kind, const std::string& source = kProgram) {
    kind_ = kind;
    module_ = Compile(dir_, context_, source, {kind.flag});
    if (kind.flow_sensitive) AddFlowDiscriminators(*module_);
  }

  // Reads the file on both sides.
  ModuleProfile Read(const std::string& path, Backend backend = LazyBackend()) {
    // LLVM keeps these for the process.
    sp::FunctionSamples::ProfileIsCS = sp::FunctionSamples::UseMD5 = false;
    tracker_.reset();
    reader_ = std::move(*sp::SampleProfileReader::create(
        path, context_, *llvm::vfs::getRealFileSystem(),
        sp::FSDiscriminatorPass::PassLast));
    EXPECT_FALSE(reader_->read());
    // LLVM leaves this flag out of MD5 files, and would miss such functions.
    sp::FunctionSamples::HasUniqSuffix = true;
    sp::FunctionSamples::ProfileIsProbeBased = kind_.probes;
    sp::FunctionSamples::ProfileIsFS = kind_.flow_sensitive;
    if (kind_.contexts) tracker_.emplace(reader_->getProfiles(), nullptr);
    return Value(ModuleProfile::Read(path, *module_, backend));
  }

  struct Expected {
    std::optional<uint64_t> count = {};
    Targets targets = {};
  };

  // The loader's rules, on the reader's samples.
  Expected Judge(const llvm::Instruction& instruction,
                 const sp::FunctionSamples& top) {
    const llvm::DILocation* location = instruction.getDebugLoc();
    const auto probe = llvm::extractProbe(instruction);
    const sp::FunctionSamples* samples =
        location == nullptr ? &top
        : tracker_          ? tracker_->getContextSamplesFor(location)
                            : top.findFunctionSamples(location);
    if (samples == nullptr ||
        (kind_.probes ? !probe
                      : location == nullptr ||
                            llvm::isa<llvm::BranchInst, llvm::IntrinsicInst,
                                      llvm::PHINode>(instruction)))
      return {};
    const sp::LineLocation where =
        kind_.probes ? sp::LineLocation(probe->Id, probe->Discriminator)
                     : sp::FunctionSamples::getCallSiteIdentifier(
                           location, kind_.flow_sensitive);
    Expected expected;
    const float share = kind_.probes ? probe->Factor : 1;
    if (const auto count =
            samples->findSamplesAt(where.LineOffset, where.Discriminator))
      expected.count = static_cast<float>(*count) * share;
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call))
      return expected;
    if (!kind_.probes && !kind_.contexts && !call->isIndirectCall() &&
        samples->findFunctionSamplesAt(
            where, call->getCalledFunction()->getName(), nullptr) != nullptr) {
      expected.count = 0;
      ++inlined_calls_;
    }
    if (const auto targets = samples->findCallTargetMapAt(where)) {
      for (const auto& [callee, count] :
           sp::SampleRecord::sortCallTargets(*targets))
        expected.targets.emplace_back(callee.getHashCode(),
                                      static_cast<float>(count) * share);
    }
    return expected;
  }

  void ExpectSameImports(const ModuleProfile& ours,
                         const llvm::Function& function,
                         const sp::FunctionSamples& top) {
    sp::HashKeyMap<std::unordered_map, sp::FunctionId, llvm::Function*> symbols;
    for (llvm::Function& each : *module_)
      symbols[sp::FunctionId(each.getName())] = &each;
    for (const uint64_t hot_count : {0, 699, 700, 2500, 100000}) {
      llvm::DenseSet<uint64_t> names;
      top.findInlinedFunctions(names, symbols, hot_count);
      std::vector<Guid> expected;
      for (const uint64_t name : names) expected.push_back(Guid{name});
      std::ranges::sort(expected);
      EXPECT_EQ(ours.FunctionsToImport(function, hot_count), expected)
          << hot_count;
    }
  }

  // Returns how many instructions have a count.
  int ExpectSameAnswers(const ModuleProfile& ours) {
    EXPECT_EQ(ours.GetSummary()->getMD(context_),
              reader_->getSummary().getMD(context_));
    int counted = 0;
    // Callers first, as the loader goes.
    std::vector<const llvm::Function*> functions;
    for (const llvm::Function& function : *module_) {
      if (!function.isDeclaration())
        functions.insert(function.getName().contains("total")
                             ? functions.begin()
                             : functions.end(),
                         &function);
    }
    for (const llvm::Function* function : functions) {
      SCOPED_TRACE(function->getName().str());
      const sp::FunctionSamples& top =
          *(tracker_ ? tracker_->getBaseSamplesFor(*function)
                     : reader_->getSamplesFor(*function));
      const FunctionSamples samples = Value(ours.Find(*function)).value();
      EXPECT_EQ(samples.total(), top.getTotalSamples());
      EXPECT_EQ(samples.head(), top.getHeadSamples());
      EXPECT_EQ(samples.EntryEstimate(), top.getHeadSamplesEstimate());
      EXPECT_EQ(samples.checksum(), top.getFunctionHash());
      EXPECT_TRUE(ours.ChecksumFits(*function));
      if (!tracker_) ExpectSameImports(ours, *function, top);
      for (const llvm::BasicBlock& block : *function) {
        std::optional<uint64_t> largest;
        for (const llvm::Instruction& instruction : block) {
          const Expected expected = Judge(instruction, top);
          EXPECT_EQ(ours.Count(instruction), expected.count);
          EXPECT_EQ(ByGuid(ours.CallTargets(instruction)), expected.targets);
          if (expected.targets.size() > 1) {
            EXPECT_EQ(ByGuid(ours.CallTargets(block)), expected.targets);
          }
          largest = std::max(largest, expected.count);
          counted += expected.count ? 1 : 0;
        }
        EXPECT_EQ(ours.Count(block), largest);
      }
    }
    return counted;
  }

  ModuleProfile Load(const std::string& text) const {
    return Value(ModuleProfile::Load(Parse(text), *module_, ArenaBackend()));
  }

  TempDir dir_;
  ProfileKind kind_ = {};
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<sp::SampleProfileReader> reader_;
  std::optional<llvm::SampleContextTracker> tracker_;
  int inlined_calls_ = 0;
};

constexpr ProfileKind kLines = {"Lines"};
constexpr ProfileKind kProbes = {
    .name = "Probes", .flag = "-fpseudo-probe-for-profiling", .probes = true};

TEST_P(AnswersTest, AreLlvmsInEveryFormat) {
  Build(GetParam());
  const std::string text = dir_.Write("in.txt", MakeProfile(*module_, kind_));
  size_t turn = 0;
  for (const std::string format :
       {"--text", "--binary", "--extbinary", "--use-md5"}) {
    if (format == "--binary" && (kind_.probes || kind_.contexts)) continue;
    SCOPED_TRACE(format);
    const std::string path =
        dir_.Write("in" + format,
                   LlvmMerge({text, format,
                              kind_.flow_sensitive ? "--profile-isfs"
                                                   : "--profile-isfs=false"}));
    EXPECT_GT(ExpectSameAnswers(
                  Read(path, AllBackends()[turn++ % AllBackends().size()])),
              15);
    EXPECT_GT(ExpectSameAnswers(Read(path)), 15);
  }
  EXPECT_EQ(inlined_calls_ > 0, !kind_.probes && !kind_.contexts);
}

INSTANTIATE_TEST_SUITE_P(
    All, AnswersTest,
    testing::Values(
        kLines, kProbes,
        ProfileKind{"UniqueNames", "-funique-internal-linkage-names"},
        ProfileKind{.name = "FlowSensitive", .flow_sensitive = true},
        ProfileKind{.name = "Contexts", .contexts = true},
        ProfileKind{.name = "ProbeContexts",
                    .flag = kProbes.flag,
                    .probes = true,
                    .contexts = true}),
    [](const auto& kind) { return kind.param.name; });

using LoaderTest = AnswersTest;

constexpr const char* kWork = R"(int a(), b(), c();
extern "C" int work(int x) {
  x += a();
  x *= x + 3;
  x ^= x / 5;
  x -= b();
  return x + c();
})";

TEST_F(LoaderTest, AContextThatIsMarkedInlinedLeavesTheSum) {
  Build(kLines, kWork);
  ModuleProfile ours = Load(
      "[main:3 @ work]:30:3\n 1: 30 _Z1av:3\n[other:1 @ work]:12:1\n 1: 10 "
      "_Z1av:1 z:5\n 2: 2\n[work:1 @ work]:100:7\n 1: 100\n");
  const llvm::Function& work = *module_->getFunction("work");
  const FunctionSamples sum = Value(ours.Find(work)).value();
  EXPECT_EQ(sum.head(), 11U);
  EXPECT_EQ(sum.SamplesAt({2}), 2U);
  EXPECT_EQ(ours.Count(work.front()), 140U);
  EXPECT_EQ(ByGuid(ours.CallTargets(work.front())),
            (Targets{{llvm::MD5Hash("z"), 5}, {llvm::MD5Hash("_Z1av"), 4}}));
  const uint64_t bytes = ours.profile().GetMemoryUsage().records;
  ours.MarkInlined(
      ours.profile().FindContext({{"main", {3}}, {"work"}}).value());
  EXPECT_EQ(Value(ours.Find(work)).value().total(), 112U);
  EXPECT_EQ(ours.Count(work.front()), 110U);
  EXPECT_EQ(sum.total(), 142U);
  EXPECT_EQ(ours.profile().GetMemoryUsage().records, bytes);
}

TEST_F(LoaderTest, ImportsTheCalleesOfAllContextsTogether) {
  Build(kLines, kWork);
  const ModuleProfile ours = Load(
      "[m:1 @ work]:9:9\n[m:2 @ work]:9:9\n[m:1 @ work:1 @ both]:60:60\n 1: 60 "
      "far:200 near:5\n[m:2 @ work:1 @ both]:60:60\n"
      "[m:1 @ work:4 @ cold]:60:60\n[m:1 @ work:4 @ cold:1 @ "
      "below]:900:900\n[m:1 @ work:5 @ chosen]:1:1\n !Attributes: 2\n");
  std::vector<Guid> expected = {GuidOf("both"), GuidOf("far"),
                                GuidOf("chosen")};
  std::ranges::sort(expected);
  EXPECT_EQ(ours.FunctionsToImport(*module_->getFunction("work"), 100),
            expected);
}

TEST_F(LoaderTest, AChecksumOfAnotherBuildDoesNotFit) {
  Build(kProbes, kWork);
  const llvm::Function& work = *module_->getFunction("work");
  const uint64_t checksum =
      Value(Load(MakeProfile(*module_, kind_)).Find(work)).value().checksum();
  EXPECT_FALSE(
      Load(absl::StrCat("work:9:1\n 1: 9\n !CFGChecksum: ", checksum + 1, "\n"))
          .ChecksumFits(work));
  // The context that fits stays, though the other is hotter.
  const ModuleProfile mixed =
      Load(absl::StrCat("[m:1 @ work]:900:1\n 1: 900\n !CFGChecksum: 5\n[m:2 @ "
                        "work]:9:1\n 1: 9\n !CFGChecksum: ",
                        checksum, "\n"));
  EXPECT_TRUE(mixed.ChecksumFits(work));
  EXPECT_EQ(mixed.Count(work.front()), 9U);
  Build(kLines, kWork);
  EXPECT_FALSE(Load("work:9:1\n 1: 9\n !CFGChecksum: 5\n")
                   .ChecksumFits(*module_->getFunction("work")));
}

TEST_F(LoaderTest, FollowsLinesThatHaveMoved) {
  Build(kLines, kWork);
  const llvm::Function& work = *module_->getFunction("work");
  // Two lines have gone from before a(), and three more from between the
  // statements after it.
  const std::string path =
      dir_.Write("old",
                 "work:99:1\n 3: 11 _Z1av:11\n 4: 12\n 8: 13\n 9: 14 "
                 "_Z1bv:14\n 10: 15 _Z1cv:15\n");
  ModuleProfile ours = Read(path);
  const MovedLocations moved = ours.MatchLocations(work);
  for (const auto& [now, then] :
       {std::pair(1U, 3U), {2, 4}, {3, 8}, {4, 9}, {5, 10}})
    EXPECT_EQ(moved.at({now}), LineLocation{then});
  ours.SetMovedLocations(work, moved);
  sp::LocToLocMap llvms;
  for (const auto& [from, to] : moved)
    llvms.emplace(sp::LineLocation(from.line, from.discriminator),
                  sp::LineLocation(to.line, to.discriminator));
  reader_->getSamplesFor(work)->setIRToProfileLocationMap(&llvms);
  EXPECT_GT(ExpectSameAnswers(ours), 4);
  EXPECT_EQ(ours.Count(work.front()), 15U);
  EXPECT_TRUE(Load("work:9:1\n 1: 9 _Z1av:9\n 4: 1 _Z1bv:1\n")
                  .MatchLocations(work)
                  .empty());
}

TEST_F(LoaderTest, AnInlinedCallCountsOnceWhereverTheProfileHasIt) {
  Build(kLines, R"(int a(), b();
extern "C" int work() { return a(); }
extern "C" int top() {
  b();
  return work() + 1;
})");
  const llvm::Function& top = *module_->getFunction("top");
  const llvm::Function& work = *module_->getFunction("work");
  const std::string others = "[top]:10:1\n 1: 10\n[z:1 @ work]:7:1\n 0: 7\n";
  // The caller's own context has no samples.
  const ModuleProfile deep =
      Load(others + "[o:1 @ top:2 @ work]:100:1\n 0: 100\n");
  EXPECT_EQ(deep.Count(work.front()), 7U);
  EXPECT_EQ(deep.Count(top.front()), 100U);

  ModuleProfile stale = Load(others + "[top:4 @ work]:100:1\n 0: 100\n");
  EXPECT_EQ(stale.Count(work.front()), 107U);
  stale.SetMovedLocations(top, {{{2}, {4}}});
  EXPECT_EQ(stale.Count(work.front()), 7U);
  EXPECT_EQ(stale.Count(top.front()), 100U);
}

// The two calls have the base discriminators 0 and 1, however they are encoded.
TEST_F(LoaderTest, TheModuleSaysHowItsDiscriminatorsAreEncoded) {
  const std::string text = dir_.Write(
      "in.txt", "work:9:1\n 0: 3\n 0.1: 4\n 0.2: 5\nzz:1:1\n 1.8192: 1\n");
  for (const char* flow :
       {"-enable-fs-discriminator=0", "-enable-fs-discriminator=1"}) {
    module_ =
        Compile(dir_, context_,
                "int a(), b();\nextern \"C\" int work() { return a() + b(); }",
                {kLines.flag, "-mllvm", flow});
    for (const std::string& path :
         {text, dir_.Write("raw", LlvmMerge({"--binary", text})),
          dir_.Write("plain", LlvmMerge({"--extbinary", text})),
          dir_.Write("flagged",
                     LlvmMerge({"--extbinary", "--profile-isfs", text}))}) {
      EXPECT_EQ(Value(ModuleProfile::Read(path, *module_, LazyBackend()))
                    .Count(module_->getFunction("work")->front()),
                4U)
          << path << flow;
    }
  }
}

TEST_F(LoaderTest, MasksAFlowSensitiveProfileThatHasNoFlag) {
  Build(kLines, kWork);
  const std::string path = dir_.Write(
      "in", "work:9:1\n 1.16384: 4\n 1.32768: 5\nother:1:1\n 1: 1\n");
  EXPECT_EQ(Value(ModuleProfile::Read(
                      path, *module_, LazyBackend(),
                      {.discriminator_pass = DiscriminatorPass::kBase}))
                .Count(module_->getFunction("work")->front()),
            9U);
}

// As LLVM's loader does, which runs before the copies of a block are made.
TEST_F(LoaderTest, AddsUpTheLaterCopiesOfABlockUnasked) {
  Build(kLines, kWork);
  const std::string text =
      dir_.Write("in", "work:9:1\n 1: 1\n 1.256: 3\n 1.16384: 5\n");
  const llvm::BasicBlock& block = module_->getFunction("work")->front();
  for (const std::string& path :
       {text, dir_.Write("flagged",
                         LlvmMerge({"--extbinary", "--profile-isfs", text}))}) {
    const auto count = [&](const ReadOptions& options) {
      return Value(ModuleProfile::Read(path, *module_, LazyBackend(), options))
          .Count(block);
    };
    EXPECT_EQ(count({}), 9U) << path;
    EXPECT_EQ(count({.discriminator_pass = DiscriminatorPass::kPass1}), 6U)
        << path;
  }
}

}  // namespace
}  // namespace slimprof::test
