#include "storage/tree/function_tree.h"

#include <algorithm>
#include <functional>

#include "base/counts.h"
#include "names/name_table.h"

namespace slimprof::internal {
namespace {

// Whether the ranges lie in their arrays, subtrees nest, and names are in
// range.
bool IsInBounds(const FunctionTree& tree, size_t name_count) {
  const auto within = [](Range range, const auto& array) {
    return range.begin <= range.end && range.end <= array.size();
  };
  const auto known = [=](const auto& entry) {
    return Index(entry.name) < name_count;
  };
  if (tree.nodes.empty() || tree.root().size != tree.nodes.size()) return false;
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const Node& node = tree.nodes[i];
    const size_t end = i + node.size;
    size_t next = i + 1;
    while (next < end && tree.nodes[next].size > 0) {
      next += tree.nodes[next].size;
    }
    if (next != end || !known(node) || !within(node.records, tree.records) ||
        !within(node.targets, tree.targets) ||
        !within(node.vtables, tree.vtables)) {
      return false;
    }
  }
  return std::ranges::all_of(tree.targets, known) &&
         std::ranges::all_of(tree.vtables, known);
}

}  // namespace

bool IsCanonical(const FunctionTree& tree, const NameTable* names) {
  if (!IsInBounds(tree, names != nullptr ? names->size() : kMaxIds))
    return false;
  for (const Node& node : tree.nodes) {
    std::span<const NamedCount> targets = tree.TargetsOf(node);
    for (const Record& record : tree.RecordsOf(node))
      TakeAt(targets, record.where);
    if (!targets.empty() || !SiteOrder(names).Holds(tree, node)) return false;
  }
  return tree.nodes.size() <= kMaxInlineDepth ||
         tree.Depth() <= kMaxInlineDepth;
}

void CopyNodes(const FunctionTree& from, std::span<const Node> nodes,
               FunctionTree& to) {
  for (const Node& node : nodes)
    to.nodes.push_back(CopyEntries(from, node, to));
}

std::string TooDeepMessage() {
  return "inlining is deeper than the limit of " +
         std::to_string(kMaxInlineDepth);
}

size_t FunctionTree::Depth() const {
  size_t deepest = 0;
  std::vector<size_t> ends;  // Of the nodes that enclose the current one.
  for (size_t i = 0; i < nodes.size(); ++i) {
    while (!ends.empty() && ends.back() == i) ends.pop_back();
    deepest = std::max(deepest, ends.size());
    if (nodes[i].size > 1) ends.push_back(i + nodes[i].size);
  }
  return deepest;
}

void FunctionTree::SortTargetsForOutput() {
  if (targets.size() < 2) return;
  for (const Node& node : nodes) {
    for (auto rest = TargetsOf(node); rest.size() > 1;) {
      const auto first = targets.begin() + (rest.data() - targets.data());
      const size_t size = TakeAt(rest, first->where).size();
      if (size == 1) continue;
      std::ranges::stable_sort(first, first + size, std::greater(),
                               &NamedCount::count);
    }
  }
}

uint64_t FunctionTree::EntryEstimate(const Node& node) const {
  return EstimateEntry(
      node.total,
      node.records.empty() ? std::nullopt : std::optional(RecordsOf(node)[0]),
      node.size == 1 ? std::nullopt : std::optional((&node + 1)->call_site),
      [&](LineLocation call_site) {
        uint64_t sum = 0;
        for (const Node& inlinee : Inlinees(node)) {
          if (inlinee.call_site != call_site) break;
          sum = SaturatingAdd(sum, EntryEstimate(inlinee));
        }
        return sum;
      });
}

std::vector<uint64_t> BodyWords(const FunctionTree& tree) {
  std::vector<uint64_t> words;
  words.reserve((7 * tree.nodes.size()) + (3 * tree.EntryCount()));
  for (const Node& node : tree.nodes) {
    if (&node != &tree.root()) {
      words.insert(words.end(),
                   {Ordinal(node.call_site), Index(node.name), node.total});
    }
    words.insert(words.end(), {node.size, node.checksum, node.attributes,
                               node.records.size()});
    for (const Record& record : tree.RecordsOf(node)) {
      words.insert(words.end(), {Ordinal(record.where), record.count});
    }
    for (const auto counts : {tree.TargetsOf(node), tree.VtablesOf(node)}) {
      words.push_back(counts.size());
      for (const NamedCount& count : counts) {
        words.insert(words.end(),
                     {Ordinal(count.where), Index(count.name), count.count});
      }
    }
  }
  return words;
}

bool SameTree(const FunctionTree& a, const FunctionTree& b) {
  return a.head == b.head && a.root().total == b.root().total &&
         BodyWords(a) == BodyWords(b);
}

}  // namespace slimprof::internal
