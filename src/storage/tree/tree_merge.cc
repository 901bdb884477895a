// The one rule for adding functions. Merging, reading a file that repeats a
// key, flattening and FunctionEditor::Merge() all come here.
//
// Any number of trees are added at once, from the root down. The nodes that
// share a key form a group. MergeMetadata() decides the group's checksum and
// attributes, and which of its nodes are left out. Their lists are then pooled
// and sorted, and equal keys are added up. Sorting is stable and groups keep
// the order of the terms, so "the first" always means the first term.
#include "storage/tree/tree_merge.h"

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

#include "base/counts.h"
#include "base/hash_table.h"

namespace slimprof::internal {
namespace {

// An entry, or a pointer to a node, and the term that it comes from.
template <typename T>
struct Share {
  T entry;
  MergeTerm* term;
};

// Sums any number of nodes at once: gathers each kind of entry from them all,
// sorts it, and adds up the runs of equal keys in the order of the terms.
class TreeMerger {
 public:
  TreeMerger(const NameTable& names, Collision collision, bool canonical_terms,
             FunctionTree& sum)
      : order_(&names),
        collision_(collision),
        canonical_terms_(canonical_terms),
        sum_(sum) {}

  void Run(std::span<MergeTerm> terms) {
    sum_.Clear();
    for (MergeTerm& term : terms) nodes_.push_back({&term.tree->root(), &term});
    Node root;
    const size_t end = MergeMetadata(0, nodes_.size(), root);
    for (size_t i = 0; i < end; ++i) {
      Add(sum_.head, nodes_[i].term->tree->head, *nodes_[i].term);
    }
    MergeContents(0, end, root);
  }

 private:
  static void Note(MergeTerm& term, MergeProblem problem) {
    if (term.problem == MergeProblem::kNone) term.problem = problem;
  }

  static void Add(uint64_t& sum, uint64_t count, MergeTerm& term) {
    bool saturated = false;
    sum = SaturatingAdd(sum, SaturatingMultiply(count, term.weight, saturated),
                        saturated);
    if (saturated) [[unlikely]]
      Note(term, MergeProblem::kSaturated);
  }

  static uint64_t SamplesOf(const Node& top, const MergeTerm& term) {
    WideSum samples = 0;
    for (const Node& node : std::span(&top, top.size))
      samples += OwnSamples(*term.tree, node);
    return Saturate(WideSum{Saturate(samples)} * term.weight);
  }

  // The checksum with the most samples in nodes_[begin, end). The first wins a
  // tie.
  uint64_t HottestChecksum(size_t begin, size_t end) const {
    const auto group = std::span(nodes_).subspan(begin, end - begin);
    uint64_t hottest = group[0].entry->checksum;
    if (std::ranges::all_of(group, [&](const auto& node) {
          return node.entry->checksum == hottest;
        })) {
      return hottest;
    }
    HashMap<uint64_t, uint64_t> samples;
    for (const auto& [node, term] : group) {
      uint64_t& sum = samples[node->checksum];
      sum = SaturatingAdd(sum, SamplesOf(*node, *term));
    }
    for (const auto& [node, term] : group) {
      if (node->checksum != 0 &&
          (hottest == 0 || samples.at(node->checksum) > samples.at(hottest))) {
        hottest = node->checksum;
      }
    }
    return hottest;
  }

  const MergeTerm* FirstWith(uint64_t checksum, size_t begin) const {
    while (nodes_[begin].entry->checksum != checksum) ++begin;
    return nodes_[begin].term;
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
      const auto [node, term] = nodes_[lead];
      if (term->rank == 0 || node->checksum == 0 ||
          (node->total == 0 && SamplesOf(*node, *term) == 0))
        continue;
      next = lead + 1;
      while (next < end && nodes_[next].term->rank == term->rank) ++next;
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
    const MergeTerm* winner = nullptr;
    size_t kept = begin;
    for (size_t i = begin; i < end; ++i) {
      const auto [other, term] = nodes_[i];
      const bool by_samples = i < end_of_equals;
      if (collision_ == Collision::kRepeat) {
        if (other->checksum != 0) checksum = other->checksum;
      } else if (checksum == 0) {
        checksum = other->checksum;
      } else if (checksum != other->checksum &&
                 (other->checksum != 0 || !by_samples)) {
        Note(*term, MergeProblem::kChecksumMismatch);
        if (winner == nullptr) winner = FirstWith(checksum, first_equal);
        if (term->winner == nullptr) term->winner = winner;
        if (collision_ != Collision::kFold) {
          term->samples_left_out =
              SaturatingAdd(term->samples_left_out, SamplesOf(*other, *term));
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
      Add(node.total, other->total, *term);
      nodes_[kept++] = {other, term};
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
      const auto [node, term] = nodes_[i];
      for (const Node& inlinee : Inlinees(*node)) {
        nodes_.push_back({&inlinee, term});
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
      if (const auto [only, term] = nodes_[run];
          next == run + 1 && term->weight == 1 && canonical_terms_) {
        CopyNodes(*term->tree, {only, only->size}, sum_);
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
    if (canonical_terms_ && SameKeys(begin, end, range, array))
      return AddColumns(begin, end, range, array);
    shares.clear();
    for (size_t i = begin; i < end; ++i) {
      const auto [node, term] = nodes_[i];
      for (size_t e = (node->*range).begin; e < (node->*range).end; ++e) {
        shares.push_back({(term->tree->*array)[e], term});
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
    for (const auto& [entry, term] : shares) {
      if (out.size() == first || order_.Compare(out.back(), entry) != 0) {
        out.push_back(entry);
        out.back().count = 0;
      }
      Add(out.back().count, entry.count, *term);
    }
    return RangeFrom(first, out);
  }

  // Runs of one program mostly have the same lines, which then need no sorting.
  template <typename T>
  bool SameKeys(size_t begin, size_t end, Range Node::* range,
                std::vector<T> FunctionTree::* array) const {
    const auto list = [&](size_t i) {
      return std::span(nodes_[i].term->tree->*array)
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
            nodes_[i].term->tree->*array)[(nodes_[i].entry->*range).begin + e];
      };
      T sum = entry_of(begin);
      sum.count = 0;
      for (size_t i = begin; i < end; ++i)
        Add(sum.count, entry_of(i).count, *nodes_[i].term);
      out.push_back(sum);
    }
    return RangeFrom(first, out);
  }

  bool NeedsSort(size_t begin, size_t end) const {
    return end - begin > 1 || !canonical_terms_;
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
  bool canonical_terms_;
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

void MergeTrees(std::span<MergeTerm> terms, const NameTable& names,
                Collision collision, FunctionTree& sum) {
  assert(std::ranges::all_of(terms, [&](const MergeTerm& term) {
    return IsCanonical(*term.tree, &names);
  }));
  TreeMerger(names, collision, /*canonical_terms=*/true, sum).Run(terms);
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
  MergeTerm term{&original};
  TreeMerger(names, collision, /*canonical_terms=*/false, tree).Run({&term, 1});
  return term.problem;
}

}  // namespace slimprof::internal
