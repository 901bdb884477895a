// What a loader asks once it has the samples: counts, targets, checksums,
// imports.
#include <algorithm>
#include <set>

#include "base/counts.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ProfileSummary.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/ir_places.h"
#include "llvm/module_state.h"

namespace slimprof {
namespace {

// A probe that was duplicated knows which share of the count is its own.
uint64_t ShareOf(uint64_t count, const llvm::Instruction& instruction,
                 const ProfileFlags& flags) {
  const auto probe =
      flags.probe_based ? llvm::extractProbe(instruction) : std::nullopt;
  if (!probe || probe->Factor >= 1) return count;
  return static_cast<uint64_t>(static_cast<float>(count) * probe->Factor);
}

std::vector<CallTarget> HottestFirst(const std::map<Name, uint64_t>& counts) {
  std::vector<CallTarget> targets;
  targets.reserve(counts.size());
  for (const auto& [name, count] : counts) targets.push_back({name, count});
  std::ranges::stable_sort(targets, std::greater(), &CallTarget::count);
  return targets;
}

uint32_t Clamp(uint64_t count) {
  return static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX));
}

}  // namespace

std::unique_ptr<llvm::ProfileSummary> ModuleProfile::GetSummary() const {
  const Summary& summary = state_->summary;
  llvm::SummaryEntryVector rows;
  for (const Summary::Row& row : summary.rows)
    rows.emplace_back(row.cutoff, row.min_count, row.num_counts);
  return std::make_unique<llvm::ProfileSummary>(
      llvm::ProfileSummary::PSK_Sample, rows, summary.total_count,
      summary.max_count, /*MaxInternalCount=*/0, summary.max_function_count,
      Clamp(summary.num_counts), Clamp(summary.num_functions),
      state_->flags().partial);
}

std::optional<uint64_t> ModuleProfile::Count(
    const llvm::Instruction& instruction) const {
  const ProfileFlags& flags = state_->flags();
  // These often carry a line of another block.
  if (!flags.probe_based &&
      llvm::isa<llvm::BranchInst, llvm::IntrinsicInst, llvm::PHINode>(
          instruction))
    return std::nullopt;
  const std::optional<LineLocation> where = LocationOf(instruction);
  const std::optional<FunctionSamples> samples =
      where ? Find(instruction).value_or(std::nullopt) : std::nullopt;
  if (!samples) return std::nullopt;
  // A direct call that the profiled program had inlined has its samples in the
  // inlinee.
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!flags.probe_based && !flags.context_sensitive && call != nullptr &&
      !call->isIndirectCall() &&
      state_->FindInlinee(*samples, *where,
                          *internal::CalleeOf(instruction, flags))) {
    return 0;
  }
  const std::optional<uint64_t> count = samples->SamplesAt(*where);
  if (!count) return std::nullopt;
  return ShareOf(*count, instruction, flags);
}

std::optional<uint64_t> ModuleProfile::Count(
    const llvm::BasicBlock& block) const {
  std::optional<uint64_t> largest;
  for (const llvm::Instruction& instruction : block)
    largest = std::max(largest, Count(instruction));
  return largest;
}

std::vector<CallTarget> ModuleProfile::CallTargets(
    const llvm::Instruction& instruction) const {
  const std::optional<LineLocation> where = LocationOf(instruction);
  if (!where || !internal::CalleeOf(instruction, state_->flags())) return {};
  std::map<Name, uint64_t> counts;
  if (const auto samples = Find(instruction).value_or(std::nullopt)) {
    samples->ForEachCallTargetAt(
        *where, [&](LineLocation, Name callee, uint64_t count) {
          counts[callee] = ShareOf(count, instruction, state_->flags());
        });
  }
  return HottestFirst(counts);
}

std::vector<CallTarget> ModuleProfile::CallTargets(
    const llvm::BasicBlock& block) const {
  std::map<Name, uint64_t> counts;
  // Calls that share a line and a discriminator share their targets.
  std::set<std::pair<const llvm::DILocation*, LineLocation>> seen;
  for (const llvm::Instruction& instruction : block) {
    const std::vector<CallTarget> targets = CallTargets(instruction);
    if (targets.empty() ||
        (!state_->flags().probe_based &&
         !seen.emplace(instruction.getDebugLoc().getInlinedAt(),
                       *LocationOf(instruction))
              .second))
      continue;
    for (const auto& [callee, count] : targets)
      counts[callee] = internal::SaturatingAdd(counts[callee], count);
  }
  return HottestFirst(counts);
}

bool ModuleProfile::ChecksumFits(const llvm::Function& function) const {
  const std::optional<FunctionSamples> samples =
      Find(function).value_or(std::nullopt);
  if (!state_->flags().probe_based || !samples) return true;
  if (state_->checksums.empty()) return false;
  const auto checksum = state_->checksums.find(
      GuidOf(internal::CanonicalNameOf(function, state_->flags())));
  // An imported copy need not be the one that the list describes, so its own
  // module leaves a mark.
  if (checksum == state_->checksums.end() ||
      function.hasAvailableExternallyLinkage())
    return !function.hasFnAttribute("profile-checksum-mismatch");
  return checksum->second == samples->checksum();
}

std::vector<Guid> ModuleProfile::FunctionsToImport(
    const llvm::Function& function, uint64_t hot_count) const {
  std::vector<FunctionSamples> hot;
  if (const auto own = Find(function).value_or(std::nullopt);
      own && own->total() > hot_count)
    hot.push_back(*own);
  if (state_->flags().context_sensitive) {
    // A context counts by its calls, or by the pre-inliner's decision.
    for (std::vector<State::Contexts> pending = {state_->ContextsOf(function)};
         !pending.empty();) {
      auto callees = State::CalleesOf(pending.back());
      pending.pop_back();
      for (auto& [call, contexts] : callees) {
        const std::optional<FunctionSamples> samples = state_->SumOf(contexts);
        if (!samples || (samples->EntryEstimate() < hot_count &&
                         (samples->attributes() & kShouldBeInlined) == 0))
          continue;
        hot.push_back(*samples);
        pending.push_back(std::move(contexts));
      }
    }
  }
  std::set<Guid> names;
  while (!hot.empty()) {
    const FunctionSamples node = hot.back();
    hot.pop_back();
    names.insert(node.name().guid());
    node.ForEachCallTarget([&](LineLocation, Name callee, uint64_t count) {
      if (count > hot_count) names.insert(callee.guid());
    });
    node.ForEachInlinee([&](LineLocation, FunctionSamples inlinee) {
      if (inlinee.total() > hot_count) hot.push_back(inlinee);
    });
  }
  std::erase_if(names,
                [this](Guid name) { return state_->defined.contains(name); });
  return {names.begin(), names.end()};
}

}  // namespace slimprof
