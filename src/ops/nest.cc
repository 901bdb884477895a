#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "ops/derive.h"
#include "ops/frames.h"
#include "slimprof/backends/arena.h"
#include "slimprof/layout.h"
#include "storage/profile/view.h"

namespace slimprof {
namespace internal {
namespace {

// LLVM's order of the callees of one context. It decides whose attributes a sum
// takes, and what a total that overflows comes to.
template <typename T, typename SiteOf>
void SortAsLlvmDoes(std::vector<T>& callees, const NameTable& names,
                    SiteOf site_of) {
  std::vector<std::pair<uint64_t, T>> keyed;
  keyed.reserve(callees.size());
  for (const T& callee : callees) {
    const auto [where, name] = site_of(callee);
    keyed.emplace_back(CalleeOrder(where, names.GuidAt(name)), callee);
  }
  std::ranges::sort(keyed, [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    const auto [a_where, a_name] = site_of(a.second);
    const auto [b_where, b_name] = site_of(b.second);
    return SiteOrder(&names).Compare(a_where, a_name, b_where, b_name) < 0;
  });
  for (size_t i = 0; i < keyed.size(); ++i) callees[i] = keyed[i].second;
}

// Turns a context's calls into inlined calls: the samples of each call leave
// its line, since the inlinee now holds them.
class CallInliner {
 public:
  explicit CallInliner(const NameTable& names) : names_(names) {}

  // Tells whether the total saturated.
  bool Run(Inlinees callees, FunctionTree& own) {
    Node& root = own.nodes[0];
    callees_.clear();
    for (const Node& callee : callees) callees_.push_back(&callee);
    if (!root.targets.empty()) {
      SortAsLlvmDoes(callees_, names_, [](const Node* callee) {
        return std::pair(callee->call_site, callee->name);
      });
    }
    const auto records =
        std::span(own.records).subspan(root.records.begin, root.records.size());
    const std::span<const NamedCount> targets = own.TargetsOf(root);
    const auto record_at = [&](LineLocation where) -> size_t {
      return std::ranges::lower_bound(records, where, {}, &Record::where) -
             records.begin();
    };
    may_go_.assign(records.size(), 0);
    inlined_.assign(targets.size(), 0);
    bool saturated = false;
    for (const Node* callee : callees_) {
      root.total = SaturatingAdd(root.total, callee->total, saturated);
      const size_t line = record_at(callee->call_site);
      if (line == records.size() || records[line].where != callee->call_site)
        continue;
      may_go_[line] = 1;
      const size_t call = Find(targets, *callee);
      if (call == targets.size()) continue;
      inlined_[call] = 1;
      const uint64_t moved = std::min(targets[call].count, records[line].count);
      records[line].count -= moved;
      root.total -= std::min(root.total, moved);
    }
    for (size_t i = 0; i < targets.size(); ++i) {
      if (inlined_[i] == 0 && targets[i].count != 0)
        may_go_[record_at(targets[i].where)] = 0;
    }
    const auto stays = [&](size_t line) {
      return records[line].count != 0 || may_go_[line] == 0;
    };
    root.targets.end = root.targets.begin;
    for (size_t i = 0; i < targets.size(); ++i) {
      if (inlined_[i] == 0 && stays(record_at(targets[i].where)))
        own.targets[root.targets.end++] = targets[i];
    }
    root.records.end = root.records.begin;
    for (size_t i = 0; i < records.size(); ++i) {
      if (stays(i)) own.records[root.records.end++] = records[i];
    }
    return saturated;
  }

 private:
  // The size of `targets` if none is `callee`.
  size_t Find(std::span<const NamedCount> targets, const Node& callee) const {
    const auto compare = [&](const NamedCount& target) {
      return SiteOrder(&names_).Compare(target.where, target.name,
                                        callee.call_site, callee.name);
    };
    const auto found = std::ranges::partition_point(
        targets, [&](const NamedCount& target) { return compare(target) < 0; });
    return found != targets.end() && compare(*found) == 0
               ? found - targets.begin()
               : targets.size();
  }

  const NameTable& names_;
  std::vector<const Node*> callees_;
  std::vector<uint8_t> may_go_;   // By record: whether it goes if left at 0.
  std::vector<uint8_t> inlined_;  // By call target.
};

// The top-level functions that nesting makes of contexts, whose last frames
// must have no location. Names repeat, so it is fit only as an input of
// UnionSource.
class NestedView final : public SourceView {
 public:
  NestedView(const SourcePtr& source, bool duplicate)
      : SourceView({source->tables().names}, source),
        trie_(*source->contexts()),
        duplicate_(duplicate),
        links_(trie_.size()) {
    for (uint32_t function = 0; function < source->size(); ++function)
      links_[Index(source->key(function).context)].function = function;
    std::vector<bool> leads_to_top(trie_.size());
    for (size_t i = trie_.size(); i-- > 1;) {
      const ContextId id = ToContextId(i);
      const size_t caller = Index(trie_.vertex(id).parent);
      links_[i].next = std::exchange(links_[caller].first_callee, id);
      if (IsTop(id)) leads_to_top[i] = true;
      if (leads_to_top[i]) leads_to_top[caller] = true;
    }
    ListTops(leads_to_top);
  }

  size_t size() const override { return tops_.size(); }
  FunctionKey key(size_t function) const override {
    return {trie_.function(tops_[function])};
  }
  void Release(size_t /*begin*/, size_t /*end*/) const override {}

  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    Job job{tree, CallInliner(names())};
    tree.Clear();
    RETURN_IF_ERROR(ListFunctions(tops_[function], 0, job.functions));
    RETURN_IF_ERROR(AddNode(tops_[function], /*is_root=*/true, job));
    if (tree.Depth() > kMaxInlineDepth) return TooDeep();
    Note(tops_[function], Canonicalize(tree, names(), Collision::kHottest),
         job);
    if (job.warnings.empty()) return absl::OkStatus();
    const std::scoped_lock lock(mutex_);
    warnings_[function] = std::move(job.warnings);
    return absl::OkStatus();
  }

  // Reports the losses of the functions that have been decoded.
  absl::Status ReportLosses(const WarningHandler& warn) const {
    for (const auto& [function, messages] : warnings_) {
      for (const std::string& message : messages)
        RETURN_IF_ERROR(ReportLoss(warn, message));
    }
    return absl::OkStatus();
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Links {
    uint32_t function = kNone;
    ContextId first_callee = kNoContext;
    ContextId next = kNoContext;  // Of the same caller.
  };
  struct Job {
    FunctionTree& tree;
    CallInliner inliner;
    std::vector<uint32_t> functions = {};  // In pre-order.
    size_t opened = 0;
    FunctionTree own = {};
    std::vector<std::string> warnings = {};
  };

  static absl::Status TooDeep() {
    return InvalidArgument("nesting would inline deeper than the limit of ",
                           kMaxInlineDepth);
  }

  size_t Inner(size_t function) const override {
    return links_[Index(tops_[function])].function;
  }
  bool HasSamples(ContextId id) const {
    return links_[Index(id)].function != kNone;
  }
  bool IsTop(ContextId id) const {
    return HasSamples(id) &&
           (duplicate_ || !HasSamples(trie_.vertex(id).parent));
  }
  ContextId FirstCallee(ContextId id) const {
    return links_[Index(id)].first_callee;
  }
  ContextId Next(ContextId id) const { return links_[Index(id)].next; }

  // Lists callees before their caller, in LLVM's order, by reversing a
  // pre-order.
  void ListTops(const std::vector<bool>& leads_to_top) {
    std::vector<ContextId> callees;
    for (std::vector<ContextId> stack = {kNoContext}; !stack.empty();) {
      const ContextId id = stack.back();
      stack.pop_back();
      if (IsTop(id)) tops_.push_back(id);
      callees.clear();
      for (ContextId in = FirstCallee(id); in != kNoContext; in = Next(in)) {
        if (leads_to_top[Index(in)]) callees.push_back(in);
      }
      if (callees.size() > 1) {
        SortAsLlvmDoes(callees, names(), [this](ContextId callee) {
          return std::pair(trie_.call_site(callee), trie_.function(callee));
        });
      }
      stack.insert(stack.end(), callees.begin(), callees.end());
    }
    std::ranges::reverse(tops_);
  }

  absl::Status ListFunctions(ContextId id, size_t depth,
                             std::vector<uint32_t>& functions) const {
    if (depth > kMaxInlineDepth) return TooDeep();
    functions.push_back(links_[Index(id)].function);
    for (ContextId in = FirstCallee(id); in != kNoContext; in = Next(in)) {
      if (HasSamples(in))
        RETURN_IF_ERROR(ListFunctions(in, depth + 1, functions));
    }
    return absl::OkStatus();
  }

  absl::Status AddNode(ContextId id, bool is_root, Job& job) const {
    source().PrefetchFrom(job.functions, job.opened++);
    const size_t index = job.tree.nodes.size();
    job.tree.nodes.emplace_back();
    for (ContextId in = FirstCallee(id); in != kNoContext; in = Next(in)) {
      if (HasSamples(in)) RETURN_IF_ERROR(AddNode(in, false, job));
    }
    return FillNode(id, is_root, index, job);
  }

  // Fills the node at `index`, whose inlinees already follow it in the tree.
  absl::Status FillNode(ContextId id, bool is_root, size_t index,
                        Job& job) const {
    FunctionTree& tree = job.tree;
    RETURN_IF_ERROR(source().Decode(links_[Index(id)].function, job.own));
    Node& node = tree.nodes[index];
    node.size = static_cast<uint32_t>(tree.nodes.size() - index);
    // With duplicates, each context has its turn as a root.
    if (node.size > 1 && job.inliner.Run(Inlinees(node), job.own) &&
        (is_root || !duplicate_))
      Note(id, MergeProblem::kSaturated, job);
    const uint32_t size = node.size + job.own.root().size - 1;
    node = CopyEntries(job.own, job.own.root(), tree);
    node.size = size;
    if (is_root) {
      tree.head = job.own.head;
    } else {
      node.call_site = trie_.vertex(id).call_site;
      if (duplicate_) node.attributes |= kDuplicatedIntoBase;
    }
    CopyNodes(job.own, std::span(job.own.nodes).subspan(1), tree);
    if (tree.EntryCount() <= kMaxTreeEntries) return absl::OkStatus();
    return ResourceExhausted("nesting would give a function more than ",
                             kMaxTreeEntries, " entries");
  }

  void Note(ContextId id, MergeProblem problem, Job& job) const {
    if (problem == MergeProblem::kNone) return;
    job.warnings.push_back(
        ProblemMessage("", source(), trie_.Key(id), problem));
  }

  const ContextTrie& trie_;
  bool duplicate_;
  std::vector<Links> links_;  // By context.
  std::vector<ContextId> tops_;
  mutable std::mutex mutex_;
  mutable std::map<size_t, std::vector<std::string>> warnings_;
};

bool HasLocationOnLastFrame(const ContextTrie& trie) {
  for (size_t i = 1; i < trie.size(); ++i) {
    if (trie.Plain(ToContextId(i)) != ToContextId(i)) return true;
  }
  return false;
}

absl::StatusOr<Profile> NestContexts(const Profile& profile, bool duplicate,
                                     const LayoutOptions& options) {
  SourcePtr source = DataOf(profile).functions;
  if (source->contexts() == nullptr)
    return Derive(profile, source, options.threads);
  SumPtr relocated;
  // An inlinee has no place for a location on the last frame.
  if (HasLocationOnLastFrame(*source->contexts())) {
    ASSIGN_OR_RETURN(relocated,
                     SumByContext(source, KeyOrder(*source),
                                  [](std::vector<ContextFrame>& frames) {
                                    frames.back().location = {};
                                  }));
    // With duplicates, the view decodes a context once for each of its callers.
    ASSIGN_OR_RETURN(source,
                     LoadInto(ArenaBackend(), relocated, {{options.threads}}));
  }
  const auto nested = std::make_shared<NestedView>(source, duplicate);
  ASSIGN_OR_RETURN(
      const SumPtr sum,
      UnionSource::Create({{nested}}, {.collision = Collision::kHottest}));
  ASSIGN_OR_RETURN(Profile result, Derive(profile, sum, options.threads));
  RETURN_IF_ERROR(nested->ReportLosses(options.warn));
  if (relocated != nullptr)
    RETURN_IF_ERROR(relocated->ReportLosses("", options.warn));
  RETURN_IF_ERROR(sum->ReportLosses("", options.warn));
  return result;
}

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> Nest(const Profile& profile, bool duplicate_into_base,
                             const LayoutOptions& options) {
  return internal::CatchOutOfMemory(internal::NestContexts, profile,
                                    duplicate_into_base, options);
}

}  // namespace slimprof
