// LLVM's own reader is the judge of what a module loads and finds.

#include "slimprof/llvm/module_profile.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Transforms/IPO/SampleContextTracker.h"
#include "llvm/sampled_program.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/cpp_source.h"
#include "support/files.h"
#include "support/process.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

namespace sp = llvm::sampleprof;

std::string CanonicalNameWithSuffix(const llvm::Function& function) {
  sp::FunctionSamples::HasUniqSuffix = true;
  return sp::FunctionSamples::getCanonicalFnName(function).str();
}

class ModuleProfileTest : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    REQUIRE_PROGRAM("llvm-profdata-22");
  }

  // Loads `text`, as extended binary, on both sides.
  ModuleProfile Load(const std::string& text, const llvm::Module& module,
                     bool md5, const std::string& remapping = {}) {
    const std::string path =
        dir_.Write("in.prof", LlvmMerge({dir_.Write("in.txt", text),
                                         md5 ? "--use-md5" : "--extbinary"}));
    // LLVM's writer drops the flag for unique suffixes from an MD5 file. If
    // that would make its reader miss a function, the reader gets a file with
    // the flag.
    const Profile plain = Parse(text);
    bool misses = false;
    plain.ForEachName([&](Name name, bool) {
      for (const llvm::Function& function : module) {
        misses |= md5 &&
                  name.ToString().find(".__uniq.") != std::string::npos &&
                  name == CanonicalNameWithSuffix(function);
      }
    });
    const std::string judged =
        misses ? dir_.Write("flagged",
                            Value(SerializeProfile(plain, {.use_md5 = true})))
               : path;
    // LLVM keeps these for the process.
    sp::FunctionSamples::ProfileIsCS = sp::FunctionSamples::HasUniqSuffix =
        sp::FunctionSamples::UseMD5 = false;
    reader_ = std::move(*sp::SampleProfileReader::create(
        judged, context_, *llvm::vfs::getRealFileSystem(),
        sp::FSDiscriminatorPass::Base, remapping));
    reader_->setModule(&module);
    EXPECT_FALSE(reader_->read());
    return Value(ModuleProfile::Load(Value(ReadProfile(path, LazyBackend())),
                                     module, ArenaBackend(), remapping));
  }

  void ExpectSameFunctions(const ModuleProfile& ours) {
    std::map<std::string, uint64_t> found;
    std::map<std::string, uint64_t> expected;
    EXPECT_OK(ours.profile().ForEachFunction([&](FunctionSamples function) {
      found[function.context() ? function.context()->ToString()
                               : function.name().ToString()] = function.total();
    }));
    for (const auto& [hash, function] : reader_->getProfiles())
      expected[function.getContext().toString()] = function.getTotalSamples();
    EXPECT_EQ(found, expected);
    EXPECT_EQ(Value(ours.profile().GetSummary()).total_count,
              reader_->getSummary().getTotalCount());
  }

  // Returns how many instructions have samples through an inline stack.
  int ExpectSameAnswers(const ModuleProfile& ours, const llvm::Module& module) {
    std::optional<llvm::SampleContextTracker> contexts;
    if (reader_->profileIsCS())
      contexts.emplace(reader_->getProfiles(), nullptr);
    int inlined = 0;
    for (const llvm::Function& function : module) {
      const sp::FunctionSamples* top =
          contexts ? contexts->getBaseSamplesFor(function)
                   : reader_->getSamplesFor(function);
      EXPECT_EQ(Value(ours.Find(function)).has_value(), top != nullptr);
      for (const llvm::Instruction& instruction :
           llvm::instructions(function)) {
        const llvm::DILocation* location = instruction.getDebugLoc();
        if (location == nullptr) continue;
        const sp::FunctionSamples* expected =
            top == nullptr
                ? nullptr
                : top->findFunctionSamples(location, reader_->getRemapper());
        if (contexts) expected = contexts->getContextSamplesFor(location);
        const std::optional<FunctionSamples> found =
            Value(ours.Find(instruction));
        EXPECT_EQ(found.has_value(), expected != nullptr);
        if (!found || expected == nullptr) continue;
        const auto count =
            expected->findSamplesAt(sp::FunctionSamples::getOffset(location),
                                    location->getBaseDiscriminator());
        EXPECT_EQ(found->SamplesAt(ours.LocationOf(*location)),
                  count ? std::optional(*count) : std::nullopt);
        EXPECT_EQ(found->total(), expected->getTotalSamples());
        EXPECT_EQ(found->EntryEstimate(), expected->getHeadSamplesEstimate());
        inlined += count && location->getInlinedAt() != nullptr ? 1 : 0;
      }
    }
    return inlined;
  }

  TempDir dir_;
  llvm::LLVMContext context_;
  std::unique_ptr<sp::SampleProfileReader> reader_;
};

TEST_F(ModuleProfileTest, AnswersAsLlvmForRealIr) {
  const auto module =
      Compile(dir_, context_, kSource, {"-fdebug-info-for-profiling"});
  for (const char* text : {kNestedProfile, kContextProfile}) {
    for (const bool md5 : {false, true}) {
      const ModuleProfile ours = Load(text, *module, md5);
      ExpectSameFunctions(ours);
      EXPECT_GT(ExpectSameAnswers(ours, *module), 0);
    }
  }
}

TEST_F(ModuleProfileTest, MatchesRenamedSymbols) {
  const auto module =
      Compile(dir_, context_, kSource, {"-fdebug-info-for-profiling"});
  const std::string renamed =
      absl::StrReplaceAll(kNestedProfile, {{"3geo", "6shapes"}});
  EXPECT_EQ(ExpectSameAnswers(Load(renamed, *module, false), *module), 0);
  const ModuleProfile ours =
      Load(renamed, *module, false,
           dir_.Write("map", "# moved\nname 3geo 6shapes\n"));
  ExpectSameFunctions(ours);
  EXPECT_GT(ExpectSameAnswers(ours, *module), 0);
  EXPECT_ERROR(ModuleProfile::Load(Parse(renamed), *module, ArenaBackend(),
                                   dir_.Write("bad", "\nname 3geo\n")),
               "bad:2");
}

TEST_F(ModuleProfileTest, LoadsAsLlvmForRandomNames) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    llvm::Module module("random", context_);
    for (int i = 0; i < 12; ++i) {
      const std::string name =
          RandomName(dice.Below(50)) +
          dice.Pick<std::string>({"", "", ".llvm.123", ".cold.1", ".__uniq.5"});
      llvm::Function::Create(
          llvm::FunctionType::get(llvm::Type::getVoidTy(context_), false),
          llvm::Function::ExternalLinkage, name, module)
          ->addFnAttr("sample-profile-suffix-elision-policy",
                      dice.Pick<std::string>({"", "all", "selected", "none"}));
    }
    const TextShape shape{
        .contexts = seed % 2 == 1, .functions = 60, .names = 40};
    ExpectSameFunctions(Load(RandomText(dice, shape), module, seed % 3 == 0));
  }
}

}  // namespace
}  // namespace slimprof::test
