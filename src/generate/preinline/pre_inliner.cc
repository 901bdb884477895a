#include "generate/preinline/pre_inliner.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <queue>
#include <tuple>

#include "base/errors.h"
#include "generate/preinline/call_order.h"
#include "generate/preinline/code_sizes.h"
#include "generate/preinline/context_tracker.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::generate {
namespace {

constexpr uint32_t kNoProfile = ContextTracker::kNoProfile;
// The hottest call may inline this multiple of the hot threshold, as in LLVM.
constexpr double kHottestFactor = 100;

struct Candidate {
  // A better candidate compares greater. One without code is best, then a
  // heavier one, then a smaller one.
  bool operator<(const Candidate& other) const {
    return std::tuple(size == 0, weight, other.size, guid) <
           std::tuple(other.size == 0, other.weight, size, other.guid);
  }

  ContextId id;
  uint64_t weight;
  uint32_t size;
  Guid guid;
  bool was_inlined;
};

uint64_t EntriesOf(const FunctionTree& tree) {
  return tree.head != 0 ? tree.head : tree.EntryEstimate(tree.root());
}

class PreInliner {
 public:
  PreInliner(const FunctionSource& source, Sampled& sampled,
             const PreInlineRule& rule, Hotness hotness, int threads)
      : source_(source),
        threads_(threads),
        names_(source.names()),
        program_names_(*sampled.program().names()),
        rule_(rule),
        hotness_(hotness),
        sizes_(rule.sizes_from_binary ? std::make_optional<CodeSizes>(sampled)
                                      : std::nullopt),
        contexts_(source),
        profiles_by_name_(names_.size()),
        in_program_(names_.size()) {}

  absl::StatusOr<SourcePtr> Run() {
    const std::vector<NameId> sorted = names_.SortedIds();
    ASSIGN_OR_RETURN(const std::vector<CallEdge> calls, FindCalls(sorted));
    ListProfiles();
    for (const uint32_t rank :
         TopDownOrder(static_cast<uint32_t>(sorted.size()), calls,
                      rule_.order_cycles_by_weight)) {
      const uint32_t name = Index(sorted[rank]);
      for (const uint32_t profile : profiles_by_name_[name]) {
        const ContextId context = contexts_.ContextOf(profile);
        if (context != kNoContext &&
            contexts_.CallerOf(context) != kNoContext &&
            !contexts_.IsInlined(profile))
          contexts_.PromoteToTop(context);
      }
      const ContextId top = contexts_.Top(ToNameId(name));
      if (contexts_.ProfileAt(top) != kNoProfile)
        RETURN_IF_ERROR(InlineInto(top));
    }
    return contexts_.Result();
  }

 private:
  // Fills `profiles_by_name_`, in breadth-first order.
  void ListProfiles() {
    std::vector<ContextId> queue = {kNoContext};
    for (size_t next = 0; next < queue.size(); ++next) {
      const uint32_t profile = contexts_.ProfileAt(queue[next]);
      if (profile != kNoProfile)
        profiles_by_name_[Index(contexts_.NameOf(queue[next]))].push_back(
            profile);
      contexts_.AppendCallees(queue[next], queue);
    }
  }

  // The call graph, with names numbered as in `sorted`. A call's weight is the
  // larger of its callee's entry count and its caller's count for that target.
  absl::StatusOr<std::vector<CallEdge>> FindCalls(
      const std::vector<NameId>& sorted) const {
    const ContextTrie& trie = *source_.contexts();
    std::vector<std::atomic<uint64_t>> weights(trie.size());
    const auto raise = [&weights](ContextId id, uint64_t weight) {
      std::atomic<uint64_t>& held = weights[Index(id)];
      for (uint64_t old = held.load(std::memory_order_relaxed);
           old < weight && !held.compare_exchange_weak(
                               old, weight, std::memory_order_relaxed);) {
      }
    };
    RETURN_IF_ERROR(ScanFunctions(
        source_, {threads_}, [&](size_t function, const FunctionTree& tree) {
          const ContextId id = source_.key(function).context;
          raise(id, EntriesOf(tree));
          for (const NamedCount& target : tree.TargetsOf(tree.root())) {
            if (const auto callee = trie.Find({id, target.name, target.where}))
              raise(*callee, target.count);
          }
        }));
    std::vector<uint32_t> ranks(sorted.size());
    for (uint32_t rank = 0; rank < sorted.size(); ++rank)
      ranks[Index(sorted[rank])] = rank;
    HashMap<std::pair<uint32_t, uint32_t>, uint64_t> sums;
    for (size_t i = 1; i < trie.size(); ++i) {
      const ContextId id = ToContextId(i);
      const ContextId caller = contexts_.CallerOf(id);
      if (caller == kNoContext) continue;
      uint64_t& sum = sums[{ranks[Index(contexts_.NameOf(caller))],
                            ranks[Index(contexts_.NameOf(id))]}];
      if (contexts_.ProfileAt(id) != kNoProfile &&
          contexts_.ProfileAt(caller) != kNoProfile)
        sum = SaturatingAdd(sum, weights[i]);
    }
    std::vector<CallEdge> calls;
    for (const auto& [ends, weight] : sums) {
      if (hotness_.cold == 0 || weight > hotness_.cold)
        calls.push_back({ends.first, ends.second, weight});
    }
    std::ranges::sort(calls, {}, [](const CallEdge& call) {
      return std::pair(call.caller, call.callee);
    });
    return calls;
  }

  absl::Status AddCandidates(ContextId caller,
                             std::priority_queue<Candidate>& candidates) {
    callees_.clear();
    contexts_.AppendCallees(caller, callees_);
    if (!callees_.empty())
      RETURN_IF_ERROR(contexts_.Decode(contexts_.ProfileAt(caller), caller_));
    for (const ContextId callee : callees_) {
      if (contexts_.ProfileAt(callee) == kNoProfile) continue;
      RETURN_IF_ERROR(contexts_.Decode(contexts_.ProfileAt(callee), callee_));
      uint64_t weight = EntriesOf(callee_);
      for (const NamedCount& target : std::ranges::equal_range(
               caller_.TargetsOf(caller_.root()), contexts_.CallSiteOf(callee),
               {}, &NamedCount::where)) {
        if (target.name == contexts_.NameOf(callee))
          weight = std::max(weight, target.count);
      }
      candidates.push({callee, weight, SizeOf(callee, callee_),
                       contexts_.GuidOf(callee),
                       (callee_.root().attributes & kWasInlined) != 0});
    }
    return absl::OkStatus();
  }

  NameId InProgram(NameId name) {
    std::optional<NameId>& known = in_program_[Index(name)];
    if (!known)
      known = program_names_.Find(names_.GuidAt(name)).value_or(kNoName);
    return *known;
  }

  uint32_t SizeOf(ContextId id, const FunctionTree& tree) {
    if (!sizes_) return static_cast<uint32_t>(tree.root().records.size());
    return sizes_->SizeOf(
        InProgram(contexts_.NameOf(id)), [&]() -> std::optional<ContextFrame> {
          const LineLocation call_site = contexts_.CallSiteOf(id);
          id = contexts_.CallerOf(id);
          if (id == kNoContext) return std::nullopt;
          return ContextFrame{InProgram(contexts_.NameOf(id)), call_site};
        });
  }

  bool ShouldInline(const Candidate& call) const {
    if (rule_.replay) return call.was_inlined;
    if (call.weight <= hotness_.cold) return call.size < rule_.cold_threshold;
    const auto cold = static_cast<double>(hotness_.cold);
    const double heat =
        std::clamp((static_cast<double>(call.weight) - cold) /
                       (static_cast<double>(hotness_.hottest) - cold),
                   0.0, 1.0);
    // The threshold wraps at 32 bits, as LLVM's does.
    auto threshold = static_cast<uint32_t>(
        static_cast<uint64_t>((rule_.hot_threshold * heat * kHottestFactor) +
                              rule_.cold_threshold + 1));
    if (call.was_inlined) threshold *= rule_.previous_inlining_factor;
    return call.size < threshold;
  }

  absl::Status InlineInto(ContextId top) {
    if (!sizes_)
      RETURN_IF_ERROR(contexts_.Decode(contexts_.ProfileAt(top), callee_));
    uint32_t size = SizeOf(top, callee_);
    const uint32_t budget = std::max(
        std::min(size * rule_.growth, rule_.most_budget), rule_.least_budget);
    std::priority_queue<Candidate> candidates;
    RETURN_IF_ERROR(AddCandidates(top, candidates));
    while (!candidates.empty() && size < budget) {
      const Candidate best = candidates.top();
      candidates.pop();
      if (!ShouldInline(best)) continue;
      contexts_.MarkInlined(contexts_.ProfileAt(best.id));
      size += best.size;
      RETURN_IF_ERROR(AddCandidates(best.id, candidates));
    }
    return absl::OkStatus();
  }

  const FunctionSource& source_;
  int threads_;
  const NameTable& names_;
  const NamePool& program_names_;
  const PreInlineRule& rule_;
  Hotness hotness_;
  // `sizes_` is built before the members below, since it adds to the program's
  // names, which may be `names_`.
  std::optional<CodeSizes> sizes_;
  ContextTracker contexts_;
  std::vector<std::vector<uint32_t>> profiles_by_name_;
  std::vector<std::optional<NameId>> in_program_;
  std::vector<ContextId> callees_;
  FunctionTree caller_;
  FunctionTree callee_;
};

}  // namespace

absl::StatusOr<SourcePtr> PreInline(const FunctionSource& source,
                                    Sampled& sampled, const PreInlineRule& rule,
                                    Hotness hotness, int threads) {
  return PreInliner(source, sampled, rule, hotness, threads).Run();
}

}  // namespace slimprof::internal::generate
