#include "llvm/ir_places.h"

#include <algorithm>

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PseudoProbe.h"
#include "slimprof/select.h"

namespace slimprof::internal {

std::string_view CanonicalNameOf(const llvm::Function& function,
                                 const ProfileFlags& flags) {
  const llvm::StringRef policy =
      function.getFnAttribute("sample-profile-suffix-elision-policy")
          .getValueAsString();
  return CanonicalName(function.getName(),
                       policy == "none"       ? SuffixPolicy::kNone
                       : policy == "selected" ? SuffixPolicy::kSelected
                                              : SuffixPolicy::kAll,
                       flags);
}

std::string_view OwnerOf(const llvm::DILocation& location,
                         const ProfileFlags& flags) {
  return CanonicalName(location.getSubprogramLinkageName(),
                       SuffixPolicy::kSelected, flags);
}

std::string_view OwnerOf(const llvm::Function& function,
                         const ProfileFlags& flags) {
  llvm::StringRef name = function.getName();
  if (const llvm::DISubprogram* source = function.getSubprogram())
    name = source->getLinkageName().empty() ? source->getName()
                                            : source->getLinkageName();
  return CanonicalName(name, SuffixPolicy::kSelected, flags);
}

LineLocation PlaceOf(const llvm::DILocation& location,
                     const ProfileFlags& flags) {
  if (flags.probe_based)
    return {llvm::PseudoProbeDwarfDiscriminator::extractProbeIndex(
        location.getDiscriminator())};
  return {
      (location.getLine() - location.getScope()->getSubprogram()->getLine()) &
          kMaxLineOffset,
      flags.flow_sensitive ? location.getDiscriminator()
                           : location.getBaseDiscriminator()};
}

std::optional<LineLocation> PlaceOf(const llvm::Instruction& instruction,
                                    const ProfileFlags& flags) {
  if (flags.probe_based) {
    const std::optional<llvm::PseudoProbe> probe =
        llvm::extractProbe(instruction);
    if (!probe) return std::nullopt;
    return LineLocation{probe->Id, probe->Discriminator};
  }
  const llvm::DILocation* location = instruction.getDebugLoc();
  if (location == nullptr) return std::nullopt;
  return PlaceOf(*location, flags);
}

std::vector<InlinedCall> InlineStack(const llvm::Instruction& instruction,
                                     const ProfileFlags& flags) {
  std::vector<InlinedCall> calls;
  for (const llvm::DILocation* location = instruction.getDebugLoc();
       location != nullptr && location->getInlinedAt() != nullptr;
       location = location->getInlinedAt()) {
    calls.push_back({location->getInlinedAt(), OwnerOf(*location, flags)});
  }
  std::ranges::reverse(calls);
  return calls;
}

std::optional<std::string_view> CalleeOf(const llvm::Instruction& instruction,
                                         const ProfileFlags& flags) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call))
    return std::nullopt;
  const llvm::Function* callee = call->getCalledFunction();
  return callee == nullptr
             ? ""
             : CanonicalName(callee->getName(), SuffixPolicy::kSelected, flags);
}

}  // namespace slimprof::internal
