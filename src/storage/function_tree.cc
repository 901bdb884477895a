#include "storage/function_tree.h"

#include <algorithm>
#include <functional>

#include "base/saturating.h"

namespace slimprof::internal {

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
  const std::span<const Record> body = RecordsOf(node);
  const Node* first = node.size > 1 ? &node + 1 : nullptr;
  uint64_t estimate = 0;
  if (!body.empty() && (first == nullptr || body[0].where < first->call_site)) {
    estimate = body[0].count;
  } else if (first != nullptr) {
    for (const Node& inlinee : Inlinees(node)) {
      if (inlinee.call_site != first->call_site) break;
      estimate = SaturatingAdd(estimate, EntryEstimate(inlinee));
    }
  }
  return estimate == 0 && node.total != 0 ? 1 : estimate;
}

}  // namespace slimprof::internal
