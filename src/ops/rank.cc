// Samples by function name and by stack.

#include <algorithm>

#include "base/counts.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "ops/tally.h"
#include "slimprof/inspect.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof {
namespace internal {
namespace {

absl::StatusOr<Ranking> Rank(const FunctionSource& source,
                             const RankOptions& options) {
  const NameTable& names = source.names();
  const FrameFilter filter(options.filter, names);
  Tally tally(
      source,
      options.own_samples ? Tally::Measure::kOwnLines : Tally::Measure::kTotal,
      options.count_inlined ? Tally::Copies::kAll : Tally::Copies::kNone,
      &filter);
  RETURN_IF_ERROR(Collect(source, {options.threads}, tally));
  std::vector<std::pair<NameId, StoredSum>> rows;
  rows.reserve(tally.rows().size());
  for (const Tally::Sums& sums : tally.rows())
    rows.emplace_back(sums.name, sums.both());
  const size_t count = std::min(options.limit, rows.size());
  std::partial_sort(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(count),
                    rows.end(), [&names](const auto& a, const auto& b) {
                      return a.second.value() != b.second.value()
                                 ? a.second.value() > b.second.value()
                                 : names.Compare(a.first, b.first) < 0;
                    });
  Ranking ranking{.samples = Saturate(tally.whole())};
  for (const auto& [name, samples] : std::span(rows).first(count)) {
    // Inlinees' totals can add up to more than a total that has saturated.
    ranking.rows.push_back({Name(&names, name), Saturate(samples.value())});
    ranking.shares.push_back(
        std::min(Share(samples.value(), tally.whole()), 1.0));
  }
  return ranking;
}

using Labeller = absl::FunctionRef<std::string_view(NameId)>;

// Adds up the stacks that differ only in their call sites.
class StackTree {
 public:
  static constexpr size_t kRoot = 0;

  StackTree(const NameTable& names, const FrameFilter& filter)
      : filter_(filter),
        united_(UniteIds(names)),
        stacks_{{.effect = filter.initial()}} {}

  size_t Callee(size_t caller, NameId name) {
    name = united_(name);
    const auto [entry, added] =
        index_.try_emplace({caller, name}, stacks_.size());
    if (added)
      stacks_.push_back(
          {caller, name, filter_.Through(stacks_[caller].effect, name)});
    return entry->second;
  }

  void Add(size_t stack, const FunctionTree& tree, const Node& node) {
    stacks_[stack].samples =
        Saturate(stacks_[stack].samples + OwnSamples(tree, node));
    for (const Node& inlinee : Inlinees(node)) {
      if (!IsDuplicate(inlinee))
        Add(Callee(stack, inlinee.name), tree, inlinee);
    }
  }

  absl::Status Drain(Labeller label, StackVisitor visit) {
    std::vector<std::string_view> frames;
    for (size_t last = 1; last < stacks_.size(); ++last) {
      if (stacks_[last].samples == 0 ||
          stacks_[last].effect != FrameFilter::kKeep)
        continue;
      frames.clear();
      for (size_t i = last; i != kRoot; i = stacks_[i].caller)
        frames.push_back(label(stacks_[i].name));
      std::reverse(frames.begin(), frames.end());
      RETURN_IF_ERROR(visit(frames, stacks_[last].samples));
    }
    stacks_.resize(1);
    index_.clear();
    return absl::OkStatus();
  }

 private:
  struct Stack {
    size_t caller = kRoot;
    NameId name = kNoName;
    FrameFilter::Effect effect;
    uint64_t samples = 0;
  };

  const FrameFilter& filter_;
  NameMap united_;
  std::vector<Stack> stacks_;
  HashMap<std::pair<size_t, NameId>, size_t> index_;
};

absl::Status VisitStacks(const FunctionSource& source,
                         const FrameFilter& filter,
                         absl::FunctionRef<std::string(const Name&)> make_label,
                         StackVisitor visit) {
  std::vector<std::optional<std::string>> labels(source.names().size());
  const auto label = [&](NameId name) -> std::string_view {
    std::optional<std::string>& text = labels[Index(name)];
    if (!text) text = make_label(Name(&source.names(), name));
    return *text;
  };
  StackTree stacks(source.names(), filter);
  FunctionTree tree;
  std::vector<ContextFrame> frames;
  NameId outermost = kNoName;
  // Key order brings together all the stacks that begin with one name.
  for (const uint32_t function : KeyOrder(source)) {
    source.GetFrames(function, frames);
    if (std::exchange(outermost, frames.front().name) != frames.front().name) {
      RETURN_IF_ERROR(stacks.Drain(label, visit));
    }
    size_t stack = StackTree::kRoot;
    for (const ContextFrame& frame : frames)
      stack = stacks.Callee(stack, frame.name);
    RETURN_IF_ERROR(source.Decode(function, tree));
    stacks.Add(stack, tree, tree.root());
  }
  return stacks.Drain(label, visit);
}

}  // namespace
}  // namespace internal

absl::StatusOr<Ranking> RankFunctions(const Profile& profile,
                                      const RankOptions& options) {
  return internal::CatchOutOfMemory([&] {
    return internal::Rank(*internal::DataOf(profile).functions, options);
  });
}

absl::Status ForEachStack(const Profile& profile,
                          absl::FunctionRef<std::string(const Name&)> label,
                          StackVisitor visit, const StackFilter& filter) {
  return internal::CatchOutOfMemory([&] {
    const internal::SourcePtr source = internal::DataOf(profile).functions;
    return internal::VisitStacks(*source, {filter, source->names()}, label,
                                 visit);
  });
}

}  // namespace slimprof
