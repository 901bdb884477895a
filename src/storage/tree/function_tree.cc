#include "storage/tree/function_tree.h"

#include <algorithm>
#include <functional>

#include "absl/functional/function_ref.h"
#include "base/counts.h"
#include "names/name_table.h"

namespace slimprof::internal {
namespace {

// Whether two names at one location may come in this order.
using NameOrder = absl::FunctionRef<bool(NameId, NameId)>;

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

template <typename List, typename Entry>
bool Ascends(const List& list, LineLocation Entry::* where, NameOrder before) {
  const Entry* last = nullptr;
  for (const Entry& entry : list) {
    if (last != nullptr &&
        (last->*where == entry.*where ? !before(last->name, entry.name)
                                      : entry.*where < last->*where)) {
      return false;
    }
    last = &entry;
  }
  return true;
}

bool IsInOrder(const FunctionTree& tree, NameOrder before) {
  for (const Node& node : tree.nodes) {
    const Record* last = nullptr;
    std::span<const NamedCount> targets = tree.TargetsOf(node);
    for (const Record& record : tree.RecordsOf(node)) {
      if (last != nullptr && record.where <= last->where) return false;
      last = &record;
      TakeAt(targets, record.where);
    }
    if (!targets.empty() ||
        !Ascends(tree.TargetsOf(node), &NamedCount::where, before) ||
        !Ascends(tree.VtablesOf(node), &NamedCount::where, before) ||
        !Ascends(Inlinees(node), &Node::call_site, before)) {
      return false;
    }
  }
  return tree.nodes.size() <= kMaxInlineDepth ||
         tree.Depth() <= kMaxInlineDepth;
}

}  // namespace

bool IsCanonical(const FunctionTree& tree) {
  return IsInBounds(tree, kMaxIds) && IsInOrder(tree, std::not_equal_to());
}

bool IsCanonical(const FunctionTree& tree, const NameTable& names) {
  return IsInBounds(tree, names.size()) &&
         IsInOrder(tree,
                   [&](NameId a, NameId b) { return names.Compare(a, b) < 0; });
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

}  // namespace slimprof::internal
