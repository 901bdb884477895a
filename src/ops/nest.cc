#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/out_of_memory.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "ops/context_sum.h"
#include "ops/derive.h"
#include "slimprof/layout.h"
#include "storage/tree_builder.h"
#include "storage/tree_list.h"

namespace slimprof {
namespace internal {
namespace {

struct Callee {
  LineLocation call_site;
  FunctionTree tree;
};

// Walks the calling tree bottom-up, and collects the top-level functions.
class Nester {
 public:
  Nester(const FunctionSource& source, bool duplicate,
         const WarningHandler& warn)
      : source_(source),
        trie_(*source.contexts()),
        duplicate_(duplicate),
        warn_(warn),
        top_(std::make_shared<TreeList>(Tables{source.tables().names})) {}

  absl::StatusOr<SourcePtr> Run() {
    FunctionTree none;
    RETURN_IF_ERROR(Visit(kNoContext, none));
    top_->Finish(/*tables_frozen=*/false);
    return top_;
  }

 private:
  // LLVM's order, which decides whose attributes and checksum a sum takes.
  std::vector<std::pair<uint64_t, ContextId>> Callees(ContextId context) const {
    std::vector<std::pair<uint64_t, ContextId>> callees;
    for (const ContextId callee : trie_.Children(context, source_.names())) {
      const auto& [parent, name, where] = trie_.vertex(callee);
      callees.emplace_back(
          static_cast<uint64_t>(source_.names().GuidAt(name)) +
              (33 * (uint64_t{where.discriminator} << 32U | where.line)),
          callee);
    }
    std::ranges::stable_sort(callees, {},
                             [](const auto& callee) { return callee.first; });
    return callees;
  }

  // Leaves `tree` empty if the context has no samples.
  absl::Status Visit(ContextId context, FunctionTree& tree) {
    const std::optional<size_t> function = source_.FindContext(context);
    std::vector<Callee> callees;
    for (const auto& [order, id] : Callees(context)) {
      Callee& callee =
          callees.emplace_back(Callee{trie_.vertex(id).call_site, {}});
      RETURN_IF_ERROR(Visit(id, callee.tree));
      const bool has_samples = !callee.tree.nodes.empty();
      if (has_samples && (!function || duplicate_))
        RETURN_IF_ERROR(top_->Add(callee.tree));
      if (!has_samples || !function) callees.pop_back();
    }
    if (!function) return absl::OkStatus();
    RETURN_IF_ERROR(source_.Decode(*function, tree));
    return callees.empty() ? absl::OkStatus() : Inline(callees, context, tree);
  }

  // Not inlined, to keep the frames of Visit() small.
  [[gnu::noinline]] absl::Status Inline(std::vector<Callee>& callees,
                                        ContextId context, FunctionTree& tree) {
    const FunctionTree caller = std::move(tree);
    const Node& root = caller.root();
    absl::flat_hash_map<std::pair<uint64_t, NameId>, uint64_t> calls;
    for (const auto& [where, name, count] : caller.TargetsOf(root)) {
      calls[{Ordinal(where), name}] = count;
    }
    absl::flat_hash_map<uint64_t, uint64_t> counts;
    for (const auto& [where, count] : caller.RecordsOf(root))
      counts[Ordinal(where)] = count;
    absl::flat_hash_set<uint64_t> call_sites;

    builder_.Start(tree, root.name);
    tree.head = caller.head;
    bool saturated = false;
    uint64_t total = root.total;
    for (auto& [where, callee] : callees) {
      if (duplicate_) callee.nodes[0].attributes |= kDuplicatedIntoBase;
      builder_.AddInlinee(where, callee, callee.root());
      total = SaturatingAdd(total, callee.root().total, saturated);
      call_sites.insert(Ordinal(where));
      // The samples of the call itself are now those of the inlinee.
      if (const auto call =
              calls.extract({Ordinal(where), callee.root().name})) {
        const uint64_t moved = std::min(call.mapped(), counts[Ordinal(where)]);
        counts[Ordinal(where)] -= moved;
        total -= std::min(total, moved);
      }
    }
    for (const NamedCount& target : caller.TargetsOf(root)) {
      if (!calls.contains({Ordinal(target.where), target.name})) continue;
      builder_.AddTarget(target);
      call_sites.erase(Ordinal(target.where));  // The record must stay.
    }
    for (const Record& record : caller.RecordsOf(root)) {
      const uint64_t count = counts[Ordinal(record.where)];
      if (count != 0 || !call_sites.contains(Ordinal(record.where))) {
        builder_.Add({record.where, count});
      }
    }
    for (const NamedCount& vtable : caller.VtablesOf(root))
      builder_.AddVtable(vtable);
    for (const Node& inlinee : Inlinees(root))
      builder_.AddInlinee(inlinee.call_site, caller, inlinee);
    builder_.node().total = total;
    builder_.node().checksum = root.checksum;
    builder_.node().attributes = root.attributes;
    builder_.Finish();

    if (tree.Depth() > kMaxInlineDepth) {
      return absl::InvalidArgumentError(absl::StrCat(
          "nesting would inline deeper than the limit of ", kMaxInlineDepth));
    }
    const MergeProblem problem =
        Canonicalize(tree, source_.names(), Collision::kMerge);
    if (saturated || problem != MergeProblem::kNone) {
      Warn(warn_,
           ProblemMessage("", source_, trie_.Key(context),
                          saturated ? MergeProblem::kSaturated : problem));
    }
    return absl::OkStatus();
  }

  const FunctionSource& source_;
  const ContextTrie& trie_;
  bool duplicate_;
  const WarningHandler& warn_;
  std::shared_ptr<TreeList> top_;
  TreeBuilder builder_;
};

absl::StatusOr<Profile> NestContexts(const Profile& profile, bool duplicate,
                                     const LayoutOptions& options) {
  const SourcePtr source = DataOf(profile).functions;
  if (source->contexts() == nullptr)
    return Derive(profile, source, options.threads);
  // An inlinee has no place for a location on the last frame.
  ASSIGN_OR_RETURN(const SumPtr contexts,
                   SumByContext(source, KeyOrder(*source),
                                [](std::vector<ContextFrame>& frames) {
                                  frames.back().location = {};
                                }));
  ASSIGN_OR_RETURN(SourcePtr top,
                   Nester(*contexts, duplicate, options.warn).Run());
  WarnOfProblems(*contexts, options.warn);
  ASSIGN_OR_RETURN(const SumPtr sum, UnionSource::Create({{std::move(top)}}));
  return DeriveSum(profile, sum, options);
}

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> Nest(const Profile& profile, bool duplicate_into_base,
                             const LayoutOptions& options) {
  return internal::CatchOutOfMemory([&] {
    return internal::NestContexts(profile, duplicate_into_base, options);
  });
}

}  // namespace slimprof
