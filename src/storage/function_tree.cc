#include "storage/function_tree.h"

#include "base/saturating.h"

namespace slimprof::internal {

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
