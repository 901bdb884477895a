// The samples of a call that the profiled program had inlined lie in its
// caller. If this compile keeps the call, they belong to the callee. LLVM adds
// them to its profile. Here the profile stays as it is, and the callee's is a
// view.
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/ir_places.h"
#include "llvm/module_state.h"

namespace slimprof {

void ModuleProfile::MarkNotInlined(const llvm::CallBase& call) {
  const ProfileFlags& flags = state_->flags();
  const llvm::Function* callee = call.getCalledFunction();
  const llvm::DILocation* location = call.getDebugLoc();
  if (flags.context_sensitive || callee == nullptr || callee->isDeclaration() ||
      location == nullptr)
    return;
  const std::optional<FunctionSamples> caller =
      Find(call).value_or(std::nullopt);
  if (!caller) return;
  const std::string_view name = internal::CanonicalNameOf(*callee, flags);
  const LineLocation where = LocationOf(*location);
  const std::optional<FunctionSamples> inlinee =
      state_->FindInlinee(*caller, where, name);
  if (!inlinee || inlinee->EntryEstimate() == 0 ||
      (inlinee->attributes() & kDuplicatedIntoBase) != 0)
    return;

  // Equal inlinees may share a node, so only the path tells them apart.
  State::CallPath path;
  for (const auto& [site, inlined] : internal::InlineStack(call, flags))
    path.emplace_back(LocationOf(*site), inlined);
  path.emplace_back(where, name);
  const Guid host =
      GuidOf(internal::CanonicalNameOf(*call.getFunction(), flags));
  if (!state_->marked_not_inlined.emplace(host, std::move(path)).second) return;
  State::Outlined& outlined = state_->outlined[GuidOf(name)];
  outlined.inlinees.push_back(state_->sums.AsFunction(*inlinee));
  outlined.sum.reset();
}

std::optional<FunctionSamples> ModuleProfile::State::WithOutlined(
    const llvm::Function& function, std::optional<FunctionSamples> own) const {
  if (outlined.empty()) return own;
  const Guid name = GuidOf(internal::CanonicalNameOf(function, flags()));
  const auto entry = outlined.find(name);
  if (entry == outlined.end()) return own;
  const Outlined& gained = entry->second;
  const std::scoped_lock lock(mutex);
  if (gained.sum) return gained.sum;
  std::vector<FunctionSamples> terms = gained.inlinees;
  if (own) terms.insert(terms.begin(), *own);
  const auto checksum = checksums.find(name);
  return gained.sum =
             sums.Add(std::move(terms),
                      checksum == checksums.end() ? 0 : checksum->second);
}

}  // namespace slimprof
