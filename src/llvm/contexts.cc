// In a context-sensitive profile, one function of the module stands for many
// vertices of the calling tree. LLVM moves those to the root and adds them up.
// Here the tree stays as it is, and a lookup walks down from all of them at
// once.
#include <algorithm>

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/ir_places.h"
#include "llvm/module_state.h"

namespace slimprof {
namespace {

// The calls that have been inlined into a function, or into one of its
// inlinees.
struct InlineTree {
  std::map<std::pair<LineLocation, std::string_view>, InlineTree> calls;
};

}  // namespace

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
  // It may have callees even without samples.
  const std::optional<Context> base = profile.FindContext({Frame{name}});
  if (base) contexts.push_back(*base);
  profile
      .ForEachContextOf(name,
                        [&](FunctionSamples samples) {
                          const Context context = *samples.context();
                          if (context != base && !inlined.contains(context))
                            contexts.push_back(context);
                        })
      .IgnoreError();  // Everything is decoded already.
  return contexts;
}

ModuleProfile::State::Contexts ModuleProfile::State::CalleesOf(
    const Contexts& callers, LineLocation where,
    std::string_view callee) const {
  Contexts callees;
  // Two that differ only in a location on the last frame have the same callees.
  absl::flat_hash_set<Context> seen;
  for (const Context caller : callers) {
    const std::optional<Context> found = FindCallee(caller, where, callee);
    if (found && seen.insert(*found).second) callees.push_back(*found);
  }
  return callees;
}

std::map<std::pair<LineLocation, Name>, ModuleProfile::State::Contexts>
ModuleProfile::State::CalleesOf(const Contexts& callers) {
  std::map<std::pair<LineLocation, Name>, Contexts> callees;
  absl::flat_hash_set<Context> seen;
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
  std::vector<FunctionSamples> parts;
  for (const Context context : contexts) {
    if (const auto samples = profile.Find(context).value_or(std::nullopt))
      parts.push_back(*samples);
  }
  if (parts.empty()) return std::nullopt;
  const auto checksum = checksums.find(parts[0].name().guid());
  return entry->second =
             sums.Add(std::move(parts),
                      checksum == checksums.end() ? 0 : checksum->second);
}

// Callers come first, since a context that is inlined has the inlinees of that
// copy, and not those of its function's own body.
void ModuleProfile::State::MarkInlinedCalls(const llvm::Module& module) {
  std::deque<InlineTree> trees;
  std::multimap<size_t, std::pair<Context, const InlineTree*>> by_depth;
  for (const llvm::Function& function : module) {
    InlineTree& root = trees.emplace_back();
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      InlineTree* tree = &root;
      for (const auto& [site, callee] :
           internal::InlineStack(instruction, flags()))
        tree = &tree->calls[{internal::PlaceOf(*site, flags()), callee}];
    }
    if (root.calls.empty()) continue;
    for (const Context context : ContextsOf(function))
      by_depth.insert({context.depth(), {context, &root}});
  }
  for (const auto& [depth, start] : by_depth) {
    if (inlined.contains(start.first)) continue;
    for (std::vector pending = {start}; !pending.empty();) {
      const auto [context, tree] = pending.back();
      pending.pop_back();
      for (const auto& [call, subtree] : tree->calls) {
        const std::optional<Context> callee =
            FindCallee(context, call.first, call.second);
        if (callee && inlined.insert(*callee).second)
          pending.emplace_back(*callee, &subtree);
      }
    }
  }
  contexts_by_name.clear();
}

void ModuleProfile::MarkInlined(Context context) {
  state_->inlined.insert(context);
  const Name name = context.function();
  // A GUID does not tell under which text it was asked for.
  if (name.has_text()) {
    state_->contexts_by_name.erase(name.ToString());
  } else {
    state_->contexts_by_name.clear();
  }
}

}  // namespace slimprof
