// In a context-sensitive profile, one function of the module stands for many
// vertices of the calling tree. LLVM moves those to the root and adds them up.
// Here the tree stays as it is, and a lookup walks down from all of them at
// once.
#include <algorithm>

#include "base/hash_table.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/ir_places.h"
#include "llvm/module_state.h"

namespace slimprof {

std::optional<Context> ModuleProfile::State::FindCallee(
    Context caller, LineLocation where, std::string_view callee) const {
  std::optional<Context> found = caller.FindCallee(where, callee);
  if (found || remapper == nullptr) return found;
  caller.ForEachCallee([&](Context context) {
    if (!found && context.call_site() == where &&
        remapper->Equivalent(callee, context.function()))
      found = context;
  });
  return found;
}

ModuleProfile::State::Contexts ModuleProfile::State::ContextsOf(
    const llvm::Function& function) const {
  const std::string name = ProfileName(function);
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = contexts_by_name.try_emplace(name);
  Contexts& contexts = entry->second;
  if (!is_new) return contexts;
  const std::optional<Context> base = profile.FindContext({Frame{name}});
  if (base) contexts.push_back(*base);
  profile
      .ForEachContextOf(name,
                        [&](FunctionSamples samples) {
                          const Context context = *samples.context();
                          if (context != base && !IsInlined(context))
                            contexts.push_back(context);
                        })
      .IgnoreError();  // Everything is decoded already.
  if (const auto empty = contexts_without_samples.find(GuidOf(name));
      empty != contexts_without_samples.end()) {
    for (const Context context : empty->second) {
      if (context != base && !IsInlined(context)) contexts.push_back(context);
    }
  }
  return contexts;
}

ModuleProfile::State::Contexts ModuleProfile::State::CalleesOf(
    const Contexts& callers, LineLocation where,
    std::string_view callee) const {
  Contexts callees;
  // Two that differ only in a location on the last frame have the same callees.
  internal::HashSet<Context> seen;
  for (const Context caller : callers) {
    const std::optional<Context> found = FindCallee(caller, where, callee);
    if (found && seen.insert(*found).second) callees.push_back(*found);
  }
  return callees;
}

std::map<std::pair<LineLocation, Name>, ModuleProfile::State::Contexts>
ModuleProfile::State::CalleesOf(const Contexts& callers) {
  std::map<std::pair<LineLocation, Name>, Contexts> callees;
  internal::HashSet<Context> seen;
  for (const Context caller : callers) {
    caller.ForEachCallee([&](Context callee) {
      if (seen.insert(callee).second)
        callees[{callee.call_site(), callee.function()}].push_back(callee);
    });
  }
  return callees;
}

std::optional<FunctionSamples> ModuleProfile::State::SumOf(
    const Contexts& contexts) const {
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = sum_by_contexts.try_emplace(contexts);
  if (!is_new) return entry->second;
  std::vector<FunctionSamples> terms;
  for (const Context context : contexts) {
    if (const auto samples = profile.Find(context).value_or(std::nullopt))
      terms.push_back(*samples);
  }
  if (terms.empty()) return std::nullopt;
  const auto checksum = checksums.find(terms[0].name().guid());
  return entry->second =
             sums.Add(std::move(terms),
                      checksum == checksums.end() ? 0 : checksum->second);
}

void ModuleProfile::State::IndexContexts(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    InlineTree& root = inline_trees[GuidOf(ProfileName(function))];
    root.owner = internal::OwnerOf(function, flags());
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      InlineTree* tree = &root;
      for (const auto& [site, callee] :
           internal::InlineStack(instruction, flags())) {
        tree = &tree->calls[{internal::PlaceOf(*site, flags()),
                             std::string(callee)}];
        tree->owner = callee;
      }
    }
  }
  internal::HashSet<Context> seen;
  profile
      .ForEachFunction([&](FunctionSamples samples) {
        for (std::optional<Context> caller = samples.context()->caller();
             caller && seen.insert(*caller).second; caller = caller->caller()) {
          if (!profile.Find(*caller).value_or(std::nullopt))
            contexts_without_samples[caller->function().guid()].push_back(
                *caller);
        }
      })
      .IgnoreError();  // Everything is decoded already.
}

// Callers come first, since a context that is inlined has the inlinees of that
// copy, and not those of its function's own body.
bool ModuleProfile::State::IsInlined(Context context) const {
  Contexts callers;
  for (std::optional<Context> caller = context.caller();
       caller && expanded.insert(*caller).second; caller = caller->caller())
    callers.push_back(*caller);
  for (; !callers.empty(); callers.pop_back()) {
    const Context caller = callers.back();
    const auto copy = inlined_as.find(caller);
    const auto body = inline_trees.find(caller.function().guid());
    if (copy == inlined_as.end() && body == inline_trees.end()) continue;
    const InlineTree& tree =
        copy != inlined_as.end() ? *copy->second : body->second;
    for (const auto& [call, subtree] : tree.calls) {
      if (const auto callee =
              FindCallee(caller, Moved(tree.owner, call.first), call.second))
        inlined_as.try_emplace(*callee, &subtree);
    }
  }
  return inlined_as.contains(context) || marked_inlined.contains(context);
}

void ModuleProfile::MarkInlined(Context context) {
  state_->marked_inlined.insert(context);
  const Name name = context.function();
  // A GUID does not tell under which text it was asked for.
  if (name.has_text()) {
    state_->contexts_by_name.erase(name.ToString());
  } else {
    state_->contexts_by_name.clear();
  }
}

}  // namespace slimprof
