#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/counts.h"
#include "base/errors.h"
#include "ops/derive.h"
#include "slimprof/layout.h"
#include "storage/profile/tree_list.h"

namespace slimprof {
namespace internal {
namespace {

// Adds the entries of `from` to `array`, and returns where they lie.
template <typename T>
Range Append(std::span<const T> from, std::vector<T>& array) {
  array.insert(array.end(), from.begin(), from.end());
  return RangeFrom(array.size() - from.size(), array);
}

// Returns `node` of `from` with its entries, which are copied, in `to`.
Node CopyEntries(const FunctionTree& from, Node node, FunctionTree& to) {
  node.records = Append(from.RecordsOf(node), to.records);
  node.targets = Append(from.TargetsOf(node), to.targets);
  node.vtables = Append(from.VtablesOf(node), to.vtables);
  return node;
}

void CopyNodes(const FunctionTree& from, size_t first, FunctionTree& to) {
  for (const Node& node : std::span(from.nodes).subspan(first)) {
    to.nodes.push_back(CopyEntries(from, node, to));
  }
}

// Walks the calling tree depth first, and collects the top-level functions.
//
// All open contexts share one tree, used as a stack, where a callee's nodes
// come to lie in their place under the caller's. Handing each caller a finished
// tree would copy a node once for each of its callers.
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
    for (steps_.push_back({}); !steps_.empty();) {
      const Step step = steps_.back();
      steps_.pop_back();
      if (step.opened) {
        RETURN_IF_ERROR(Close(step));
      } else {
        Open(step);
      }
    }
    top_->Finish(/*tables_frozen=*/false);
    return top_;
  }

 private:
  // A context's function, and the sizes of the stack's arrays before it.
  struct Opened {
    size_t function;
    size_t nodes;
    size_t records;
    size_t targets;
    size_t vtables;
  };
  struct Step {
    ContextId context = kNoContext;
    bool inlined = false;  // Whether its caller has samples.
    std::optional<Opened> opened = std::nullopt;
  };

  // LLVM's order, which decides whose attributes a sum takes.
  std::vector<std::pair<uint64_t, ContextId>> Callees(ContextId context) {
    std::vector<std::pair<uint64_t, ContextId>> callees;
    for (const ContextId callee : trie_.Children(context, source_.names())) {
      const auto& [parent, name, where] = trie_.vertex(callee);
      const auto [guid, is_new] = guids_.try_emplace(name);
      if (is_new) guid->second = source_.names().GuidAt(name);
      callees.emplace_back(
          static_cast<uint64_t>(guid->second) +
              (33 * (uint64_t{where.discriminator} << 32U | where.line)),
          callee);
    }
    std::ranges::stable_sort(callees, {},
                             [](const auto& callee) { return callee.first; });
    return callees;
  }

  void Open(Step step) {
    if (const auto function = source_.FindContext(step.context)) {
      step.opened = {*function, stack_.nodes.size(), stack_.records.size(),
                     stack_.targets.size(), stack_.vtables.size()};
      steps_.push_back(step);
      stack_.nodes.emplace_back();
    }
    const auto callees = Callees(step.context);
    for (size_t i = callees.size(); i-- > 0;) {
      steps_.push_back({callees[i].second, step.opened.has_value()});
    }
  }

  absl::Status Close(const Step& step) {
    const Opened& opened = *step.opened;
    RETURN_IF_ERROR(source_.Decode(opened.function, own_));
    Node& node = stack_.nodes[opened.nodes];
    node.size = static_cast<uint32_t>(stack_.nodes.size() - opened.nodes);
    if (node.size > 1 && HandCallsOver(Inlinees(node))) {
      Report(step.context, MergeProblem::kSaturated);
    }
    const uint32_t size = node.size + own_.root().size - 1;
    node = CopyEntries(own_, own_.root(), stack_);
    node.size = size;
    node.call_site = trie_.call_site(step.context);
    CopyNodes(own_, 1, stack_);
    if (stack_.EntryCount() > kMaxTreeEntries) {
      return ResourceExhausted("nesting would give a function more than ",
                               kMaxTreeEntries, " entries");
    }

    if (!step.inlined || duplicate_)
      RETURN_IF_ERROR(AddToTop(step.context, opened.nodes));
    if (!step.inlined) {
      stack_.nodes.resize(opened.nodes);
      stack_.records.resize(opened.records);
      stack_.targets.resize(opened.targets);
      stack_.vtables.resize(opened.vtables);
    } else if (duplicate_) {
      stack_.nodes[opened.nodes].attributes |= kDuplicatedIntoBase;
    }
    return absl::OkStatus();
  }

  // Changes the root of `own_` for becoming the caller of `callees`: the
  // samples of a call are then those of the inlinee. Tells whether the total
  // saturated.
  bool HandCallsOver(Inlinees callees) {
    Node& root = own_.nodes[0];
    absl::flat_hash_map<std::pair<uint64_t, NameId>, uint64_t> calls;
    for (const auto& [where, name, count] : own_.TargetsOf(root)) {
      calls[{Ordinal(where), name}] = count;
    }
    absl::flat_hash_map<uint64_t, uint64_t> counts;
    for (const auto& [where, count] : own_.RecordsOf(root)) {
      counts[Ordinal(where)] = count;
    }
    absl::flat_hash_set<uint64_t> call_sites;

    bool saturated = false;
    for (const Node& callee : callees) {
      const uint64_t site = Ordinal(callee.call_site);
      root.total = SaturatingAdd(root.total, callee.total, saturated);
      call_sites.insert(site);
      if (const auto call = calls.extract({site, callee.name})) {
        const uint64_t moved = std::min(call.mapped(), counts[site]);
        counts[site] -= moved;
        root.total -= std::min(root.total, moved);
      }
    }
    uint32_t end = root.targets.begin;
    for (const NamedCount target : own_.TargetsOf(root)) {
      if (!calls.contains({Ordinal(target.where), target.name})) continue;
      own_.targets[end++] = target;
      call_sites.erase(Ordinal(target.where));  // The record must stay.
    }
    root.targets.end = end;
    end = root.records.begin;
    for (const Record record : own_.RecordsOf(root)) {
      const uint64_t count = counts[Ordinal(record.where)];
      if (count != 0 || !call_sites.contains(Ordinal(record.where))) {
        own_.records[end++] = {record.where, count};
      }
    }
    root.records.end = end;
    return saturated;
  }

  // Makes a function of the stack's nodes from `first` on.
  absl::Status AddToTop(ContextId context, size_t first) {
    function_.Clear();
    function_.head = own_.head;
    CopyNodes(stack_, first, function_);
    function_.nodes[0].call_site = {};
    if (function_.Depth() > kMaxInlineDepth) {
      return InvalidArgument("nesting would inline deeper than the limit of ",
                             kMaxInlineDepth);
    }
    Report(context,
           Canonicalize(function_, source_.names(), Collision::kHottest));
    return top_->Add(function_);
  }

  void Report(ContextId context, MergeProblem problem) const {
    if (problem == MergeProblem::kNone) return;
    Warn(warn_, ProblemMessage("", source_, trie_.Key(context), problem));
  }

  const FunctionSource& source_;
  const ContextTrie& trie_;
  bool duplicate_;
  const WarningHandler& warn_;
  std::shared_ptr<TreeList> top_;
  // A name may be long, and the callee of many contexts.
  absl::flat_hash_map<NameId, Guid> guids_;
  std::vector<Step> steps_;
  FunctionTree stack_;
  FunctionTree own_;  // The samples of the context that is being closed.
  FunctionTree function_;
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
  contexts->WarnOfProblems("", options.warn);
  ASSIGN_OR_RETURN(const SumPtr sum,
                   UnionSource::Create({{std::move(top)}},
                                       {.collision = Collision::kHottest}));
  return DeriveSum(profile, sum, options);
}

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> Nest(const Profile& profile, bool duplicate_into_base,
                             const LayoutOptions& options) {
  return internal::CatchOutOfMemory(internal::NestContexts, profile,
                                    duplicate_into_base, options);
}

}  // namespace slimprof
