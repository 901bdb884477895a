// A pass plugin that sets entry counts, branch weights and the summary from a
// sample profile. Unlike LLVM's loader, it inlines nothing and infers nothing.
//
//   opt -load-pass-plugin=annotate.so -passes=slimprof-annotate
//       -slimprof-profile=app.prof in.ll
//   clang -O2 -gline-tables-only -fdebug-info-for-profiling
//   -fpass-plugin=annotate.so
//       -mllvm -slimprof-profile=app.prof -c app.c
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfileSummary.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "slimprof/llvm/module_profile.h"

namespace {

llvm::cl::opt<std::string> profile_path(
    "slimprof-profile", llvm::cl::desc("The sample profile to annotate with"));
llvm::cl::opt<std::string> backend_name(
    "slimprof-backend", llvm::cl::init("lazy"),
    llvm::cl::desc("The slimprof backend that holds it"));

void Diagnose(const llvm::Module& module, const llvm::Twine& message,
              llvm::DiagnosticSeverity severity) {
  module.getContext().diagnose(
      llvm::DiagnosticInfoSampleProfile(message, severity));
}

// Each edge gets the count of the block that it leads to, but no more than that
// of the block that it leaves.
void SetBranchWeights(const slimprof::ModuleProfile& profile,
                      llvm::Function& function) {
  llvm::DenseMap<const llvm::BasicBlock*, std::optional<uint64_t>> counts;
  for (const llvm::BasicBlock& block : function)
    counts[&block] = profile.Count(block);
  for (llvm::BasicBlock& block : function) {
    llvm::Instruction* branch = block.getTerminator();
    if (!llvm::isa<llvm::BranchInst, llvm::SwitchInst>(branch) ||
        branch->getNumSuccessors() < 2)
      continue;
    llvm::SmallVector<uint64_t> edges;
    for (const llvm::BasicBlock* next : llvm::successors(&block)) {
      if (counts[next])
        edges.push_back(
            std::min(*counts[next], counts[&block].value_or(UINT64_MAX)));
    }
    // A block that the profile says nothing of need not be cold.
    if (edges.size() < branch->getNumSuccessors()) continue;
    const uint64_t divisor = (*llvm::max_element(edges) / (UINT32_MAX - 1)) + 1;
    llvm::SmallVector<uint32_t> weights;
    for (const uint64_t count : edges)
      weights.push_back(static_cast<uint32_t>(count / divisor) + 1);
    branch->setMetadata(
        llvm::LLVMContext::MD_prof,
        llvm::MDBuilder(function.getContext()).createBranchWeights(weights));
  }
}

void Annotate(const slimprof::ModuleProfile& profile, llvm::Function& function,
              uint64_t hot_count) {
  const auto samples = profile.Find(function).value_or(std::nullopt);
  if (!samples) return;
  const char* mismatch =
      function.getSubprogram() == nullptr ? "it has no debug information"
      : !profile.ChecksumFits(function)
          ? "its probes are missing, or their checksum differs"
          : nullptr;
  if (mismatch != nullptr) {
    return Diagnose(*function.getParent(),
                    llvm::Twine(profile_path) + ": not used for " +
                        function.getName() + ", since " + mismatch,
                    llvm::DS_Warning);
  }
  llvm::DenseSet<llvm::GlobalValue::GUID> imports;
  for (const slimprof::Guid name :
       profile.FunctionsToImport(function, hot_count))
    imports.insert(static_cast<uint64_t>(name));
  // LLVM takes 0 for "never run", and the largest number for "unknown".
  uint64_t entry = std::min(samples->head(), UINT64_MAX - 2) + 1;
  // These two kinds count the first block, and need not count the calls.
  const slimprof::ProfileFlags& flags = profile.profile().flags();
  if (flags.probe_based || flags.context_sensitive)
    entry = std::clamp(samples->EntryEstimate(), entry, UINT64_MAX - 1);
  function.setEntryCount(entry, llvm::Function::PCT_Real, &imports);
  SetBranchWeights(profile, function);
}

// This pass inlines nothing, so each callee gets the samples of its inlined
// copies. Callers come first.
void KeepAllCalls(slimprof::ModuleProfile& profile, llvm::Module& module) {
  llvm::CallGraph graph(module);
  for (const llvm::CallGraphNode* node :
       llvm::ReversePostOrderTraversal<llvm::CallGraph*>(&graph)) {
    const llvm::Function* function = node->getFunction();
    if (function == nullptr || !profile.ChecksumFits(*function)) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        profile.MarkNotInlined(*call);
    }
  }
}

absl::Status Annotate(llvm::Module& module) {
  if (profile_path.empty())
    return absl::InvalidArgumentError(
        "give a profile with -slimprof-profile=FILE");
  const auto backend = slimprof::BackendByName(backend_name);
  if (!backend.ok()) return backend.status();
  slimprof::ReadOptions options;
  options.warn = [&](std::string_view message) {
    Diagnose(module, message, llvm::DS_Warning);
  };
  auto profile =
      slimprof::ModuleProfile::Read(profile_path, module, *backend, options);
  if (!profile.ok()) return profile.status();
  module.setProfileSummary(profile->GetSummary()->getMD(module.getContext()),
                           llvm::ProfileSummary::PSK_Sample);
  const auto summary = profile->profile().GetSummary();
  if (!summary.ok()) return summary.status();
  KeepAllCalls(*profile, module);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration())
      Annotate(*profile, function,
               summary->Threshold(slimprof::kHotCutoff).value_or(UINT64_MAX));
  }
  return absl::OkStatus();
}

struct AnnotatePass : llvm::PassInfoMixin<AnnotatePass> {
  static llvm::PreservedAnalyses run(
      llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    if (const absl::Status status = Annotate(module); !status.ok())
      Diagnose(module, std::string(status.message()), llvm::DS_Error);
    return llvm::PreservedAnalyses::none();
  }
};

void Register(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback([](llvm::StringRef name,
                                             llvm::ModulePassManager& passes,
                                             auto /*inner*/) {
    if (name == "slimprof-annotate") passes.addPass(AnnotatePass());
    return name == "slimprof-annotate";
  });
  // Where LLVM's loader runs. After ThinLTO's link, the counts are there
  // already.
  builder.registerPipelineEarlySimplificationEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/,
         llvm::ThinOrFullLTOPhase phase) {
        if (phase != llvm::ThinOrFullLTOPhase::ThinLTOPostLink)
          passes.addPass(AnnotatePass());
      });
}

}  // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "slimprof-annotate", "1", Register};
}
