#include "storage/function_tree.h"

#include <algorithm>
#include <functional>

#include "base/saturating.h"

namespace slimprof::internal {

void FunctionTree::SortTargetsForOutput() {
  if (targets.size() < 2) return;
  for (const Node& node : nodes) {
    for (auto rest = TargetsOf(node); rest.size() > 1;) {
      const auto first = targets.begin() + (rest.data() - targets.data());
      const size_t size = TakeAt(rest, first->where).size();
      if (size == 1) continue;
      std::ranges::stable_sort(first, first + size, std::greater(), &NamedCount::count);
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
