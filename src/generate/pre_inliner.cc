#include "generate/pre_inliner.h"

#include <algorithm>
#include <optional>
#include <queue>
#include <tuple>

#include "base/errors.h"
#include "generate/call_order.h"
#include "generate/code_sizes.h"
#include "generate/context_moves.h"

namespace slimprof::internal::generate {
namespace {

constexpr uint32_t kNoProfile = ContextMoves::kNoProfile;

struct Candidate {
  // A better one is greater. One that has no code comes first.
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
             const PreInlineRule& rule, Hotness hotness)
      : names_(source.names()),
        program_names_(*sampled.program().names()),
        rule_(rule),
        hotness_(hotness),
        contexts_(source),
        profiles_by_name_(names_.size()),
        in_program_(names_.size()) {
    if (rule.sizes_from_binary) sizes_.emplace(sampled);
  }

  absl::StatusOr<SourcePtr> Run() {
    ASSIGN_OR_RETURN(const std::vector<CallEdge> calls, Survey());
    for (const uint32_t name :
         TopDownOrder(static_cast<uint32_t>(names_.size()), calls,
                      rule_.order_cycles_by_weight)) {
      for (const uint32_t profile : profiles_by_name_[name]) {
        const ContextId place = contexts_.PlaceOf(profile);
        if (place != kNoContext && contexts_.CallerOf(place) != kNoContext &&
            !contexts_.IsInlined(profile))
          contexts_.MoveToTop(place);
      }
      const ContextId top = contexts_.Top(ToNameId(name));
      if (contexts_.ProfileAt(top) != kNoProfile) RETURN_IF_ERROR(Decide(top));
    }
    return contexts_.Result();
  }

 private:
  // Calls `visit(callee, weight)` for each, with its tree in `callee_` if it
  // has one.
  absl::Status ForEachCall(ContextId caller, auto visit) {
    const std::vector<ContextId> callees = contexts_.CalleesOf(caller);
    const bool has_profile = contexts_.ProfileAt(caller) != kNoProfile;
    if (has_profile && !callees.empty())
      RETURN_IF_ERROR(contexts_.Decode(contexts_.ProfileAt(caller), caller_));
    for (const ContextId callee : callees) {
      uint64_t weight = 0;
      if (has_profile && contexts_.ProfileAt(callee) != kNoProfile) {
        RETURN_IF_ERROR(contexts_.Decode(contexts_.ProfileAt(callee), callee_));
        weight = EntriesOf(callee_);
        for (const NamedCount& target : std::ranges::equal_range(
                 caller_.TargetsOf(caller_.root()),
                 contexts_.CallSiteOf(callee), {}, &NamedCount::where)) {
          if (target.name == contexts_.NameOf(callee))
            weight = std::max(weight, target.count);
        }
      }
      visit(callee, weight);
    }
    return absl::OkStatus();
  }

  // Lists each name's profiles, breadth first, and returns the calls between
  // names.
  absl::StatusOr<std::vector<CallEdge>> Survey() {
    absl::flat_hash_map<std::pair<NameId, NameId>, uint64_t> weights;
    std::vector<ContextId> queue = contexts_.CalleesOf(kNoContext);
    for (size_t next = 0; next < queue.size(); ++next) {
      const ContextId id = queue[next];
      const NameId name = contexts_.NameOf(id);
      if (contexts_.ProfileAt(id) != kNoProfile)
        profiles_by_name_[Index(name)].push_back(contexts_.ProfileAt(id));
      RETURN_IF_ERROR(ForEachCall(id, [&](ContextId callee, uint64_t weight) {
        uint64_t& sum = weights[{name, contexts_.NameOf(callee)}];
        sum = SaturatingAdd(sum, weight);
        queue.push_back(callee);
      }));
    }
    std::vector<CallEdge> calls;
    for (const auto& [ends, weight] : weights) {
      if (hotness_.cold == 0 || weight > hotness_.cold)
        calls.push_back({Index(ends.first), Index(ends.second), weight});
    }
    std::ranges::sort(calls, {}, [](const CallEdge& call) {
      return std::pair(call.caller, call.callee);
    });
    return calls;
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

  bool IsWorthIt(const Candidate& call) const {
    if (rule_.replay) return call.was_inlined;
    if (call.weight <= hotness_.cold) return call.size < rule_.cold_threshold;
    const auto cold = static_cast<double>(hotness_.cold);
    const double heat =
        std::clamp((static_cast<double>(call.weight) - cold) /
                       (static_cast<double>(hotness_.hottest) - cold),
                   0.0, 1.0);
    // It wraps at 32 bits, as LLVM's does.
    auto threshold = static_cast<uint32_t>(static_cast<uint64_t>(
        (rule_.hot_threshold * heat * 100) + rule_.cold_threshold + 1));
    if (call.was_inlined) threshold *= rule_.previous_inlining_factor;
    return call.size < threshold;
  }

  absl::Status Decide(ContextId top) {
    if (!sizes_)
      RETURN_IF_ERROR(contexts_.Decode(contexts_.ProfileAt(top), callee_));
    uint32_t size = SizeOf(top, callee_);
    const uint32_t budget = std::max(
        std::min(size * rule_.growth, rule_.most_budget), rule_.least_budget);
    std::priority_queue<Candidate> candidates;
    const auto consider = [&](ContextId callee, uint64_t weight) {
      if (contexts_.ProfileAt(callee) == kNoProfile) return;
      candidates.push({callee, weight, SizeOf(callee, callee_),
                       names_.GuidAt(contexts_.NameOf(callee)),
                       (callee_.root().attributes & kWasInlined) != 0});
    };
    RETURN_IF_ERROR(ForEachCall(top, consider));
    while (!candidates.empty() && size < budget) {
      const Candidate best = candidates.top();
      candidates.pop();
      if (!IsWorthIt(best)) continue;
      contexts_.MarkInlined(contexts_.ProfileAt(best.id));
      size += best.size;
      RETURN_IF_ERROR(ForEachCall(best.id, consider));
    }
    return absl::OkStatus();
  }

  const NameTable& names_;
  const NamePool& program_names_;
  const PreInlineRule& rule_;
  Hotness hotness_;
  ContextMoves contexts_;
  std::optional<CodeSizes> sizes_;
  std::vector<std::vector<uint32_t>> profiles_by_name_;
  std::vector<std::optional<NameId>> in_program_;
  FunctionTree caller_;
  FunctionTree callee_;
};

}  // namespace

absl::StatusOr<SourcePtr> PreInline(const FunctionSource& source,
                                    Sampled& sampled, const PreInlineRule& rule,
                                    Hotness hotness) {
  return PreInliner(source, sampled, rule, hotness).Run();
}

}  // namespace slimprof::internal::generate
