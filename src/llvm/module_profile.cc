// Loading a module's samples, and finding those of a function or an
// instruction.
#include "slimprof/llvm/module_profile.h"

#include <algorithm>
#include <tuple>

#include "base/errors.h"
#include "base/hash_table.h"
#include "io/readers.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/ir_places.h"
#include "llvm/module_state.h"
#include "ops/derive.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/select.h"
#include "storage/profile/profile_data.h"

namespace slimprof {
namespace {

using internal::CanonicalNameOf;

// Whether `test` holds for the debug location of any instruction.
bool AnyLocation(const llvm::Module& module,
                 absl::FunctionRef<bool(const llvm::DILocation&)> test) {
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::DILocation* location = instruction.getDebugLoc();
      if (location != nullptr && test(*location)) return true;
    }
  }
  return false;
}

// LLVM 22 writes MD5 names without the flag for unique suffixes, and then finds
// none of the functions that have one. The GUIDs tell.
bool HasHashedSuffix(const Profile& profile, const llvm::Module& module) {
  const internal::SourcePtr source = internal::DataOf(profile).functions;
  const auto is_there = [&](std::string_view name) {
    return name.find(internal::kUniqueSuffix) != std::string_view::npos &&
           source->names().Find(name);
  };
  for (const llvm::Function& function : module) {
    if (is_there(CanonicalNameOf(function, {.unique_suffixes = true})))
      return true;
  }
  return AnyLocation(module, [&](const llvm::DILocation& location) {
    return location.getInlinedAt() != nullptr &&
           is_there(internal::OwnerOf(location, {.unique_suffixes = true}));
  });
}

// What a reader would have done, had the file had the flag.
absl::StatusOr<Profile> Masked(internal::ProfileData data,
                               DiscriminatorPass pass, Backend backend) {
  const internal::SourcePtr unmasked = data.functions;
  data.functions = ViewEdited(unmasked, [&](internal::FunctionTree& tree) {
    // A sum that saturates is hot either way.
    if (MaskDiscriminators(internal::DiscriminatorMask(true, pass), tree))
      std::ignore =
          Canonicalize(tree, unmasked->names(), internal::Collision::kRepeat);
  });
  return MakeProfile(std::move(data), backend, {.eager = true});
}

// Whether the module is compiled with flow-sensitive discriminators, if that
// can be told. Those count from 1, where the others are encoded as 2, 4, 6.
std::optional<bool> HasFlowDiscriminators(const llvm::Module& module) {
  if (llvm::EnableFSDiscriminator) return true;
  unsigned bits = 0;
  const auto is_one = [&bits](const llvm::DILocation& location) {
    bits |= location.getDiscriminator();
    return location.getDiscriminator() == 1;
  };
  if (AnyLocation(module, is_one)) return true;
  return bits != 0 && (bits & ~0xfeU) == 0 ? std::optional(false)
                                           : std::nullopt;
}

// Whether any discriminator has bits that only code generation adds.
bool HasLateDiscriminators(const llvm::Module& module) {
  const uint32_t base =
      internal::DiscriminatorMask(true, DiscriminatorPass::kBase);
  return AnyLocation(module, [base](const llvm::DILocation& location) {
    return location.getDiscriminator() > base &&
           !llvm::DILocation::isPseudoProbeDiscriminator(
               location.getDiscriminator());
  });
}

// Text and raw binary have no flag for flow-sensitive discriminators, and a
// merged profile has the flag though most modules lack them. Tells whether the
// module's are to be taken whole, and masks those of `profile` to suit.
absl::StatusOr<bool> FitDiscriminators(const llvm::Module& module,
                                       DiscriminatorPass pass,
                                       Profile& profile) {
  internal::ProfileData data = internal::DataOf(profile);
  const bool flagged = profile.flags().flow_sensitive;
  if (profile.flags().probe_based) return flagged;
  // The functions of other modules say nothing about this one.
  data.properties.had_flow_discriminators.reset();
  ASSIGN_OR_RETURN(const bool in_profile, internal::IsFlowSensitive(data, 1));
  const bool in_module = HasFlowDiscriminators(module).value_or(in_profile);
  // The reader has applied the pass to a file with the flag.
  if (in_module ? !flagged && pass != DiscriminatorPass::kLast : in_profile) {
    ASSIGN_OR_RETURN(profile,
                     Masked(data, in_module ? pass : DiscriminatorPass::kBase,
                            profile.backend()));
  }
  return in_module;
}

// Which spelling a profile uses is known only once it is open.
std::vector<std::string> SpellingsIn(const llvm::Module& module) {
  std::vector<std::string> names = {""};  // An empty list would ask for all.
  for (const llvm::Function& function : module) {
    names.emplace_back(CanonicalNameOf(function, {.unique_suffixes = true}));
    if (const auto cut = CanonicalNameOf(function, {}); cut != names.back())
      names.emplace_back(cut);
  }
  return names;
}

internal::HashMap<Guid, uint64_t> ChecksumsIn(const llvm::Module& module) {
  internal::HashMap<Guid, uint64_t> checksums;
  const llvm::NamedMDNode* list =
      module.getNamedMetadata(llvm::PseudoProbeDescMetadataName);
  if (list == nullptr) return checksums;
  for (const llvm::MDNode* entry : list->operands()) {
    if (entry->getNumOperands() < 2) continue;
    const auto* guid = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
        entry->getOperand(0));
    const auto* checksum =
        llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
            entry->getOperand(1));
    if (guid != nullptr && checksum != nullptr)
      checksums.try_emplace(Guid{guid->getLimitedValue()},
                            checksum->getLimitedValue());
  }
  return checksums;
}

}  // namespace

ModuleProfile::ModuleProfile(std::unique_ptr<State> state)
    : state_(std::move(state)) {}
ModuleProfile::ModuleProfile(ModuleProfile&&) noexcept = default;
ModuleProfile& ModuleProfile::operator=(ModuleProfile&&) noexcept = default;
ModuleProfile::~ModuleProfile() = default;

absl::StatusOr<ModuleProfile> ModuleProfile::State::Load(
    const Profile& whole, const llvm::Module& module, Backend backend,
    const std::string& remapping_file, DiscriminatorPass pass) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<ModuleProfile> {
    ProfileFlags flags = whole.flags();
    if (flags.md5_names && !flags.unique_suffixes)
      flags.unique_suffixes = HasHashedSuffix(whole, module);
    std::vector<std::string> names;
    for (const llvm::Function& function : module)
      names.emplace_back(CanonicalNameOf(function, flags));
    Selection selection{.functions = names};
    std::unique_ptr<internal::Remapper> remapper;
    if (!remapping_file.empty()) {
      remapper = std::make_unique<internal::Remapper>();
      RETURN_IF_ERROR(remapper->Read(remapping_file));
      for (const std::string& name : names) remapper->Want(name);
      selection.is_equivalent = [&remapper](std::string_view name) {
        return remapper->IsWanted(name);
      };
    }
    ASSIGN_OR_RETURN(Profile profile,
                     SelectFunctions(whole, selection, backend));
    ASSIGN_OR_RETURN(flags.flow_sensitive,
                     FitDiscriminators(module, pass, profile));
    RETURN_IF_ERROR(profile.SetFlags(flags));
    if (remapper != nullptr) {
      profile.ForEachName([&](Name name, bool is_function) {
        if (is_function) remapper->AddLoaded(name);
      });
    }
    ASSIGN_OR_RETURN(Summary summary, profile.GetSummary());
    auto state = std::make_unique<State>(std::move(profile), std::move(summary),
                                         std::move(remapper));
    state->checksums = ChecksumsIn(module);
    for (const llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      for (const std::string_view name :
           {std::string_view(function.getName()),
            CanonicalNameOf(function, state->flags())})
        state->defined.insert(GuidOf(name));
    }
    if (state->flags().context_sensitive) state->IndexContexts(module);
    return ModuleProfile(std::move(state));
  });
}

absl::StatusOr<ModuleProfile> ModuleProfile::Load(
    const Profile& whole, const llvm::Module& module, Backend backend,
    const std::string& remapping_file) {
  return State::Load(whole, module, backend, remapping_file,
                     DiscriminatorPass::kLast);
}

absl::StatusOr<ModuleProfile> ModuleProfile::Read(
    const std::string& path, const llvm::Module& module, Backend backend,
    ReadOptions options, const std::string& remapping_file) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<ModuleProfile> {
    const std::vector<std::string> names = SpellingsIn(module);
    if (options.discriminator_pass == DiscriminatorPass::kLast &&
        !HasLateDiscriminators(module))
      options.discriminator_pass = DiscriminatorPass::kBase;
    // A remapping may lead to any name.
    options.needed_functions = remapping_file.empty()
                                   ? absl::MakeConstSpan(names)
                                   : absl::Span<const std::string>();
    ASSIGN_OR_RETURN(const Profile whole,
                     ReadProfile(path, LazyBackend(), options));
    return State::Load(whole, module, backend, remapping_file,
                       options.discriminator_pass);
  });
}

const Profile& ModuleProfile::profile() const { return state_->profile; }

std::string ModuleProfile::State::ProfileName(
    const llvm::Function& function) const {
  const std::string_view name = CanonicalNameOf(function, flags());
  if (remapper == nullptr) return std::string(name);
  bool has_samples = profile.Find(name).value_or(std::nullopt).has_value();
  profile.ForEachContextOf(name, [&](FunctionSamples) { has_samples = true; })
      .IgnoreError();
  return has_samples ? std::string(name) : remapper->LoadedName(name);
}

LineLocation ModuleProfile::State::Moved(std::string_view owner,
                                         LineLocation where) const {
  const auto function = moved.find(owner);
  if (function == moved.end()) return where;
  const auto entry = function->second.find(where);
  return entry == function->second.end() ? where : entry->second;
}

LineLocation ModuleProfile::LocationOf(const llvm::DILocation& location) const {
  const ProfileFlags& flags = state_->flags();
  return state_->Moved(internal::OwnerOf(location, flags),
                       internal::PlaceOf(location, flags));
}

std::optional<LineLocation> ModuleProfile::LocationOf(
    const llvm::Instruction& instruction) const {
  const ProfileFlags& flags = state_->flags();
  const std::optional<LineLocation> where =
      internal::PlaceOf(instruction, flags);
  if (!where || state_->moved.empty()) return where;
  const llvm::DILocation* location = instruction.getDebugLoc();
  return state_->Moved(
      location != nullptr
          ? internal::OwnerOf(*location, flags)
          : internal::OwnerOf(*instruction.getFunction(), flags),
      *where);
}

std::optional<FunctionSamples> ModuleProfile::State::FindInlinee(
    FunctionSamples caller, LineLocation where, std::string_view callee) const {
  if (callee.empty()) return caller.HottestInlineeAt(where);
  std::optional<FunctionSamples> found = caller.FindInlinee(where, callee);
  if (found || remapper == nullptr) return found;
  caller.ForEachInlineeAt(where, [&](LineLocation, FunctionSamples inlinee) {
    if (!found && remapper->Equivalent(callee, inlinee.name())) found = inlinee;
  });
  return found;
}

Profile::Found ModuleProfile::Find(const llvm::Function& function) const {
  if (state_->flags().context_sensitive)
    return state_->SumOf(state_->ContextsOf(function));
  ASSIGN_OR_RETURN(const std::optional<FunctionSamples> own,
                   profile().Find(state_->ProfileName(function)));
  return state_->WithOutlined(function, own);
}

Profile::Found ModuleProfile::Find(const llvm::Instruction& instruction) const {
  const auto calls = internal::InlineStack(instruction, state_->flags());
  if (state_->flags().context_sensitive) {
    State::Contexts contexts = state_->ContextsOf(*instruction.getFunction());
    for (const auto& [site, callee] : calls)
      contexts = state_->CalleesOf(contexts, LocationOf(*site), callee);
    return state_->SumOf(contexts);
  }
  ASSIGN_OR_RETURN(std::optional<FunctionSamples> samples,
                   Find(*instruction.getFunction()));
  for (const auto& [site, callee] : calls) {
    if (samples)
      samples = state_->FindInlinee(*samples, LocationOf(*site), callee);
  }
  return samples;
}

}  // namespace slimprof
