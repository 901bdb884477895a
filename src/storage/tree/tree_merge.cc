// The one rule for adding functions. Merging, reading a file that repeats a
// key, flattening and FunctionEditor::Merge() all come here.
//
// Any number of trees are added at once, from the root down. The nodes that
// share a key form a group. MergeMetadata() decides the group's checksum and
// attributes, and which of its nodes are left out. Their lists are then pooled
// and sorted, and equal keys are added up. Sorting is stable and groups keep
// the order of the parts, so "the first" always means the first part.
#include "storage/tree/tree_merge.h"

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

#include "base/counts.h"
#include "base/hash_table.h"

namespace slimprof::internal {
namespace {

// An entry, or a pointer to a node, and the part that it comes from.
template <typename T>
struct Share {
  T entry;
  MergePart* part;
};

// Sums any number of nodes at once: gathers each kind of entry from them all,
// sorts it, and adds up the runs of equal keys in the order of the parts.
class TreeMerger {
 public:
  TreeMerger(const NameTable& names, Collision collision, bool canonical_parts,
             FunctionTree& sum)
      : order_(&names),
        collision_(collision),
        canonical_parts_(canonical_parts),
        sum_(sum) {}

  void Run(std::span<MergePart> parts) {
    sum_.Clear();
    for (MergePart& part : parts) nodes_.push_back({&part.tree->root(), &part});
    Node root;
    const size_t end = MergeMetadata(0, nodes_.size(), root);
    for (size_t i = 0; i < end; ++i) {
      Add(sum_.head, nodes_[i].part->tree->head, *nodes_[i].part);
    }
    MergeContents(0, end, root);
  }

 private:
  static void Note(MergePart& part, MergeProblem problem) {
    if (part.problem == MergeProblem::kNone) part.problem = problem;
  }

  static void Add(uint64_t& sum, uint64_t count, MergePart& part) {
    bool saturated = false;
    sum = SaturatingAdd(sum, SaturatingMultiply(count, part.weight, saturated),
                        saturated);
    if (saturated) [[unlikely]]
      Note(part, MergeProblem::kSaturated);
  }

  static uint64_t SamplesOf(const Node& top, const MergePart& part) {
    WideSum samples = 0;
    for (const Node& node : std::span(&top, top.size))
      samples += OwnSamples(*part.tree, node);
    return Saturate(WideSum{Saturate(samples)} * part.weight);
  }

  // Of nodes_[begin, end). The first wins a tie.
  uint64_t HottestChecksum(size_t begin, size_t end) const {
    const auto group = std::span(nodes_).subspan(begin, end - begin);
    uint64_t hottest = group[0].entry->checksum;
    if (std::ranges::all_of(group, [&](const auto& node) {
          return node.entry->checksum == hottest;
        })) {
      return hottest;
    }
    HashMap<uint64_t, uint64_t> samples;
    for (const auto& [node, part] : group) {
      uint64_t& sum = samples[node->checksum];
      sum = SaturatingAdd(sum, SamplesOf(*node, *part));
    }
    for (const auto& [node, part] : group) {
      if (node->checksum != 0 &&
          (hottest == 0 || samples.at(node->checksum) > samples.at(hottest))) {
        hottest = node->checksum;
      }
    }
    return hottest;
  }

  const MergePart* FirstWith(uint64_t checksum, size_t begin) const {
    while (nodes_[begin].entry->checksum != checksum) ++begin;
    return nodes_[begin].part;
  }

  // The nodes of [begin, end) among which samples decide the checksum.
  std::pair<size_t, size_t> Equals(size_t begin, size_t end) const {
    if (collision_ != Collision::kMerge)
      return {begin, collision_ == Collision::kRepeat ? begin : end};
    const uint64_t first = nodes_[begin].entry->checksum;
    size_t next = begin + 1;
    while (next < end && nodes_[next].entry->checksum == first) ++next;
    if (next == end) return {begin, begin};
    for (size_t lead = begin; lead < end; ++lead) {
      const auto [node, part] = nodes_[lead];
      if (part->rank == 0 || node->checksum == 0 ||
          (node->total == 0 && SamplesOf(*node, *part) == 0))
        continue;
      next = lead + 1;
      while (next < end && nodes_[next].part->rank == part->rank) ++next;
      return {lead, next};
    }
    return {begin, begin};
  }

  // Fills in `node` from nodes_[begin, end). Drops those whose checksum
  // conflicts, and returns the new end.
  size_t MergeMetadata(size_t begin, size_t end, Node& node) {
    const auto [first_equal, end_of_equals] = Equals(begin, end);
    uint64_t checksum = first_equal == end_of_equals
                            ? 0
                            : HottestChecksum(first_equal, end_of_equals);
    const MergePart* winner = nullptr;
    size_t kept = begin;
    for (size_t i = begin; i < end; ++i) {
      const auto [other, part] = nodes_[i];
      const bool by_samples = i < end_of_equals;
      if (collision_ == Collision::kRepeat) {
        if (other->checksum != 0) checksum = other->checksum;
      } else if (checksum == 0) {
        checksum = other->checksum;
      } else if (checksum != other->checksum &&
                 (other->checksum != 0 || !by_samples)) {
        Note(*part, MergeProblem::kChecksumMismatch);
        if (winner == nullptr) winner = FirstWith(checksum, first_equal);
        if (part->winner == nullptr) part->winner = winner;
        if (collision_ != Collision::kFold) {
          part->samples_left_out =
              SaturatingAdd(part->samples_left_out, SamplesOf(*other, *part));
          continue;
        }
      }
      if (kept == begin) {
        node = *other;
        node.total = 0;
      } else if (collision_ == Collision::kRepeat
                     ? other->attributes != 0
                     : collision_ == Collision::kFold && node.attributes == 0) {
        node.attributes = other->attributes;
      }
      Add(node.total, other->total, *part);
      nodes_[kept++] = {other, part};
    }
    node.checksum = checksum;
    return kept;
  }

  void MergeContents(size_t begin, size_t end, Node node) {
    node.records =
        MergeList(begin, end, &Node::records, &FunctionTree::records, records_);
    size_t named = 0;
    for (size_t i = begin; i < end; ++i)
      named +=
          nodes_[i].entry->targets.size() + nodes_[i].entry->vtables.size();
    node.targets = node.vtables = {};
    if (named != 0) {
      node.targets = MergeList(begin, end, &Node::targets,
                               &FunctionTree::targets, counts_);
      node.vtables = MergeList(begin, end, &Node::vtables,
                               &FunctionTree::vtables, counts_);
    }
    const size_t index = sum_.nodes.size();
    sum_.nodes.push_back(node);
    if (node.size > 1 || end - begin > 1) MergeInlinees(begin, end);
    sum_.nodes[index].size = static_cast<uint32_t>(sum_.nodes.size() - index);
  }

  void MergeInlinees(size_t begin, size_t end) {
    const size_t first = nodes_.size();
    for (size_t i = begin; i < end; ++i) {
      const auto [node, part] = nodes_[i];
      for (const Node& inlinee : Inlinees(*node)) {
        nodes_.push_back({&inlinee, part});
      }
    }
    const size_t last = nodes_.size();
    if (NeedsSort(begin, end)) {
      StableSort(std::span(nodes_).subspan(first), [this](auto* a, auto* b) {
        return order_.Compare(*a, *b) < 0;
      });
    }
    for (size_t run = first, next = first; run < last; run = next) {
      do {
        ++next;
      } while (next < last &&
               order_.Compare(*nodes_[run].entry, *nodes_[next].entry) == 0);
      if (const auto [only, part] = nodes_[run];
          next == run + 1 && part->weight == 1 && canonical_parts_) {
        CopyNodes(*part->tree, {only, only->size}, sum_);
        continue;
      }
      Node node;
      const size_t kept = MergeMetadata(run, next, node);
      MergeContents(run, kept, node);
    }
    nodes_.resize(first);
  }

  template <typename T>
  Range MergeList(size_t begin, size_t end, Range Node::* range,
                  std::vector<T> FunctionTree::* array,
                  std::vector<Share<T>>& shares) {
    if (canonical_parts_ && SameKeys(begin, end, range, array))
      return AddColumns(begin, end, range, array);
    shares.clear();
    for (size_t i = begin; i < end; ++i) {
      const auto [node, part] = nodes_[i];
      for (size_t e = (node->*range).begin; e < (node->*range).end; ++e) {
        shares.push_back({(part->tree->*array)[e], part});
      }
    }
    if (shares.empty()) return {};
    if (NeedsSort(begin, end)) {
      StableSort(std::span(shares), [this](const T& a, const T& b) {
        return order_.Compare(a, b) < 0;
      });
    }
    std::vector<T>& out = sum_.*array;
    const size_t first = out.size();
    for (const auto& [entry, part] : shares) {
      if (out.size() == first || order_.Compare(out.back(), entry) != 0) {
        out.push_back(entry);
        out.back().count = 0;
      }
      Add(out.back().count, entry.count, *part);
    }
    return RangeFrom(first, out);
  }

  // Runs of one program mostly have the same lines, which then need no sorting.
  template <typename T>
  bool SameKeys(size_t begin, size_t end, Range Node::* range,
                std::vector<T> FunctionTree::* array) const {
    const auto list = [&](size_t i) {
      return std::span(nodes_[i].part->tree->*array)
          .subspan((nodes_[i].entry->*range).begin,
                   (nodes_[i].entry->*range).size());
    };
    for (size_t i = begin + 1; i < end; ++i) {
      if (!std::ranges::equal(list(begin), list(i),
                              [this](const T& a, const T& b) {
                                return order_.Compare(a, b) == 0;
                              }))
        return false;
    }
    return true;
  }

  template <typename T>
  Range AddColumns(size_t begin, size_t end, Range Node::* range,
                   std::vector<T> FunctionTree::* array) {
    std::vector<T>& out = sum_.*array;
    const size_t first = out.size();
    for (size_t e = 0; e < (nodes_[begin].entry->*range).size(); ++e) {
      const auto entry_of = [&](size_t i) {
        return (
            nodes_[i].part->tree->*array)[(nodes_[i].entry->*range).begin + e];
      };
      T sum = entry_of(begin);
      sum.count = 0;
      for (size_t i = begin; i < end; ++i)
        Add(sum.count, entry_of(i).count, *nodes_[i].part);
      out.push_back(sum);
    }
    return RangeFrom(first, out);
  }

  bool NeedsSort(size_t begin, size_t end) const {
    return end - begin > 1 || !canonical_parts_;
  }

  // Nearly all lists are short, and std::stable_sort allocates for each.
  template <typename T, typename Less>
  static void StableSort(std::span<Share<T>> shares, Less less) {
    if (shares.size() > 32) {
      std::ranges::stable_sort(shares, less, &Share<T>::entry);
      return;
    }
    for (size_t i = 1; i < shares.size(); ++i) {
      const Share<T> moving = shares[i];
      size_t to = i;
      for (; to > 0 && less(moving.entry, shares[to - 1].entry); --to) {
        shares[to] = shares[to - 1];
      }
      shares[to] = moving;
    }
  }

  SiteOrder order_;
  Collision collision_;
  bool canonical_parts_;
  FunctionTree& sum_;
  std::vector<Share<const Node*>> nodes_;  // A stack: one group for each level.
  std::vector<Share<Record>> records_;
  std::vector<Share<NamedCount>> counts_;
};

}  // namespace

std::string_view Describe(MergeProblem problem) {
  return problem == MergeProblem::kSaturated ? "Counter overflow"
                                             : "Function hash mismatch";
}

void MergeTrees(std::span<MergePart> parts, const NameTable& names,
                Collision collision, FunctionTree& sum) {
  assert(std::ranges::all_of(parts, [&](const MergePart& part) {
    return IsCanonical(*part.tree, &names);
  }));
  TreeMerger(names, collision, /*canonical_parts=*/true, sum).Run(parts);
}

MergeProblem Canonicalize(FunctionTree& tree, const NameTable& names,
                          Collision collision) {
  const SiteOrder order(&names);
  bool canonical = true;
  for (const Node& node : tree.nodes) {
    // Files list targets by count, which is no reason to rebuild the tree.
    if (node.targets.size() > 1) {
      std::sort(tree.targets.begin() + node.targets.begin,
                tree.targets.begin() + node.targets.end,
                [&](const auto& a, const auto& b) {
                  return order.Compare(a, b) < 0;
                });
    }
    canonical = order.Holds(tree, node);
    if (!canonical) break;
  }
  if (canonical) return MergeProblem::kNone;
  const FunctionTree original = std::exchange(tree, {});
  MergePart part{&original};
  TreeMerger(names, collision, /*canonical_parts=*/false, tree).Run({&part, 1});
  return part.problem;
}

}  // namespace slimprof::internal
