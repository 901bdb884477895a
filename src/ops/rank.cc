// Samples by function name and by stack.

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "base/counts.h"
#include "base/errors.h"
#include "names/name_merge.h"
#include "slimprof/inspect.h"
#include "storage/profile/profile_data.h"

namespace slimprof {
namespace internal {
namespace {

// Takes all the ids of a name to one of them, since a file's table may repeat a
// name. Keys and contexts are free of such repeats, but inlinees are not.
NameMap UniteIds(const NameTable& names) {
  NameMap united;
  if (names.ordered()) return united;
  united.ids.reserve(names.size());
  for (const auto [id, name] : NameReader(names))
    united.ids.push_back(names.Find(name).value_or(id));
  return united;
}

// Its samples are in the top-level function of its name as well.
bool IsDuplicate(const Node& inlinee) {
  return (inlinee.attributes & kDuplicatedIntoBase) != 0;
}

// Collects the samples of each name.
struct Tally {
  const NameMap* united;
  RankOptions options;
  // By name. The total of a recursive copy is already in that of the outer one.
  std::vector<bool> enclosing;
  absl::flat_hash_map<NameId, StoredSum> by_name = {};
  WideSum whole = 0;

  void Add(size_t /*function*/, const FunctionTree& tree) {
    AddNode(tree, tree.root());
  }
  void Add(const Tally& other) {
    for (const auto& [name, samples] : other.by_name)
      by_name[name].Add(samples.value());
    whole += other.whole;
  }

  void AddNode(const FunctionTree& tree, const Node& node) {
    const bool top_level = &node == &tree.root();
    const NameId name = (*united)(node.name);
    const WideSum samples =
        options.own_samples ? OwnSamples(tree, node) : node.total;
    if (top_level || options.own_samples) whole += samples;
    const bool recursive = enclosing[Index(name)];
    if (top_level ||
        (options.count_inlined && (options.own_samples || !recursive))) {
      by_name[name].Add(samples);
    }
    enclosing[Index(name)] = true;
    for (const Node& inlinee : Inlinees(node)) {
      if (!IsDuplicate(inlinee)) AddNode(tree, inlinee);
    }
    enclosing[Index(name)] = recursive;
  }
};

absl::StatusOr<Ranking> Rank(const FunctionSource& source,
                             const RankOptions& options) {
  const NameTable& names = source.names();
  const NameMap united = options.count_inlined ? UniteIds(names) : NameMap();
  Tally sum{&united, options, std::vector<bool>(names.size())};
  RETURN_IF_ERROR(Collect(source, {options.threads}, sum));
  std::vector<std::pair<NameId, StoredSum>> rows(sum.by_name.begin(),
                                                 sum.by_name.end());
  const size_t count = std::min(options.limit, rows.size());
  std::partial_sort(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(count),
                    rows.end(), [&names](const auto& a, const auto& b) {
                      return a.second.value() != b.second.value()
                                 ? a.second.value() > b.second.value()
                                 : names.Compare(a.first, b.first) < 0;
                    });
  Ranking ranking{.samples = Saturate(sum.whole)};
  for (const auto& [name, samples] : std::span(rows).first(count)) {
    // Inlinees' totals can add up to more than a total that has saturated.
    ranking.rows.push_back({Name(&names, name), Saturate(samples.value())});
    ranking.shares.push_back(std::min(Share(samples.value(), sum.whole), 1.0));
  }
  return ranking;
}

using Labeller = absl::FunctionRef<std::string_view(NameId)>;

// Adds up the stacks that differ only in their call sites.
class StackTree {
 public:
  static constexpr size_t kRoot = 0;

  explicit StackTree(const NameTable& names) : united_(UniteIds(names)) {}

  size_t Callee(size_t caller, NameId name) {
    name = united_(name);
    const auto [entry, added] =
        index_.try_emplace({caller, name}, stacks_.size());
    if (added) stacks_.push_back({caller, name});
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
      if (stacks_[last].samples == 0) continue;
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
    uint64_t samples = 0;
  };

  NameMap united_;
  std::vector<Stack> stacks_{1};
  absl::flat_hash_map<std::pair<size_t, NameId>, size_t> index_;
};

absl::Status VisitStacks(const FunctionSource& source,
                         absl::FunctionRef<std::string(const Name&)> make_label,
                         StackVisitor visit) {
  std::vector<std::optional<std::string>> labels(source.names().size());
  const auto label = [&](NameId name) -> std::string_view {
    std::optional<std::string>& text = labels[Index(name)];
    if (!text) text = make_label(Name(&source.names(), name));
    return *text;
  };
  StackTree stacks(source.names());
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
                          StackVisitor visit) {
  return internal::CatchOutOfMemory([&] {
    return internal::VisitStacks(*internal::DataOf(profile).functions, label,
                                 visit);
  });
}

}  // namespace slimprof
