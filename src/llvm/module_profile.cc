#include "slimprof/llvm/module_profile.h"

#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/remapper.h"
#include "slimprof/select.h"
#include "storage/profile/profile_data.h"

namespace slimprof {
namespace {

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

// Text and raw binary have no flag for it, but the discriminators tell.
absl::Status InferFlowSensitivity(Profile& profile) {
  internal::ProfileData data = internal::DataOf(profile);
  ProfileFlags flags = profile.flags();
  ASSIGN_OR_RETURN(flags.flow_sensitive, internal::IsFlowSensitive(data, 1));
  return profile.SetFlags(flags);
}

struct Call {
  const llvm::DILocation* site;
  std::string_view callee;
};

// Outermost first.
std::vector<Call> InlineStack(const llvm::DILocation* location,
                              const ProfileFlags& flags) {
  std::vector<Call> calls;
  for (; location != nullptr && location->getInlinedAt() != nullptr;
       location = location->getInlinedAt()) {
    calls.push_back({location->getInlinedAt(),
                     CanonicalName(location->getSubprogramLinkageName(),
                                   SuffixPolicy::kSelected, flags)});
  }
  std::ranges::reverse(calls);
  return calls;
}

}  // namespace

ModuleProfile::ModuleProfile(Profile profile,
                             std::unique_ptr<Remapper> remapper)
    : profile_(std::move(profile)), remapper_(std::move(remapper)) {}
ModuleProfile::ModuleProfile(ModuleProfile&&) noexcept = default;
ModuleProfile& ModuleProfile::operator=(ModuleProfile&&) noexcept = default;
ModuleProfile::~ModuleProfile() = default;

absl::StatusOr<ModuleProfile> ModuleProfile::Load(
    const Profile& whole, const llvm::Module& module, Backend backend,
    const std::string& remapping_file) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<ModuleProfile> {
    std::vector<std::string> names;
    for (const llvm::Function& function : module)
      names.emplace_back(CanonicalNameOf(function, whole.flags()));
    Selection selection{.functions = names};
    std::unique_ptr<Remapper> remapper;
    if (!remapping_file.empty()) {
      remapper = std::make_unique<Remapper>();
      RETURN_IF_ERROR(remapper->Read(remapping_file));
      for (const std::string& name : names) remapper->Want(name);
      selection.is_equivalent = [&remapper](std::string_view name) {
        return remapper->IsWanted(name);
      };
    }
    ASSIGN_OR_RETURN(Profile profile,
                     SelectFunctions(whole, selection, backend));
    RETURN_IF_ERROR(InferFlowSensitivity(profile));
    if (remapper != nullptr) {
      RETURN_IF_ERROR(profile.ForEachFunction([&](FunctionSamples function) {
        remapper->AddLoaded(function.name());
      }));
    }
    return ModuleProfile(std::move(profile), std::move(remapper));
  });
}

LineLocation ModuleProfile::LocationOf(const llvm::DILocation& location) const {
  const ProfileFlags& flags = profile_.flags();
  if (flags.probe_based)
    return {llvm::PseudoProbeDwarfDiscriminator::extractProbeIndex(
        location.getDiscriminator())};
  return {
      (location.getLine() - location.getScope()->getSubprogram()->getLine()) &
          kMaxLineOffset,
      flags.flow_sensitive ? location.getDiscriminator()
                           : location.getBaseDiscriminator()};
}

std::string ModuleProfile::ProfileName(const llvm::Function& function) const {
  const std::string_view name = CanonicalNameOf(function, profile_.flags());
  if (remapper_ == nullptr) return std::string(name);
  const Profile::Found exact = profile_.Find(name);
  return exact.ok() && !exact->has_value() ? remapper_->LoadedName(name)
                                           : std::string(name);
}

Profile::Found ModuleProfile::Find(const llvm::Function& function) const {
  return profile_.Find(ProfileName(function));
}

std::optional<FunctionSamples> ModuleProfile::FindInlinee(
    FunctionSamples caller, LineLocation where, std::string_view callee) const {
  if (callee.empty()) return caller.HottestInlineeAt(where);
  std::optional<FunctionSamples> found = caller.FindInlinee(where, callee);
  if (found || remapper_ == nullptr) return found;
  caller.ForEachInlineeAt(where, [&](LineLocation, FunctionSamples inlinee) {
    if (!found && remapper_->Equivalent(callee, inlinee.name()))
      found = inlinee;
  });
  return found;
}

std::optional<Context> ModuleProfile::FindCallee(
    Context caller, LineLocation where, std::string_view callee) const {
  std::optional<Context> found = caller.FindCallee(where, callee);
  if (found || remapper_ == nullptr) return found;
  caller.ForEachCallee([&](Context context) {
    if (!found && context.call_site() == where &&
        remapper_->Equivalent(callee, context.function()))
      found = context;
  });
  return found;
}

Profile::Found ModuleProfile::Find(const llvm::Instruction& instruction) const {
  const std::string name = ProfileName(*instruction.getFunction());
  const std::vector<Call> calls =
      InlineStack(instruction.getDebugLoc().get(), profile_.flags());
  if (profile_.flags().context_sensitive) {
    const Frame base{name};
    std::optional<Context> context = profile_.FindContext({&base, 1});
    for (const Call& call : calls) {
      if (context)
        context = FindCallee(*context, LocationOf(*call.site), call.callee);
    }
    return context ? profile_.Find(*context) : std::nullopt;
  }
  ASSIGN_OR_RETURN(std::optional<FunctionSamples> samples, profile_.Find(name));
  for (const Call& call : calls) {
    if (samples)
      samples = FindInlinee(*samples, LocationOf(*call.site), call.callee);
  }
  return samples;
}

}  // namespace slimprof
