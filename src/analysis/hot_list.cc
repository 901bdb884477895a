#include "analysis/hot_list.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "storage/profile/scan.h"

namespace slimprof::internal {

absl::StatusOr<HotList> ListHotFunctions(const FunctionSource& source,
                                         uint64_t threshold, size_t max_rows,
                                         int threads) {
  std::vector<std::pair<uint64_t, uint64_t>> counts(source.size());
  RETURN_IF_ERROR(ScanFunctions(
      source, {threads}, [&](size_t function, const FunctionTree& tree) {
        auto& [max_count, entry] = counts[function];
        for (const Record& record : tree.records)
          max_count = std::max(max_count, record.count);
        entry = source.contexts() != nullptr && tree.head != 0
                    ? tree.head
                    : tree.EntryEstimate(tree.root());
      }));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order, OutputOrder(source));
  HotList list;
  list.threshold = threshold;
  list.functions = order.size();
  for (const uint32_t function : order) {
    ASSIGN_OR_RETURN(const uint64_t total, source.Total(function));
    list.total += total;
    const auto [max_count, entry] = counts[function];
    if (max_count < threshold) continue;
    ++list.hot_functions;
    list.hot_total += total;
    if (max_rows == 0 || list.rows.size() < max_rows)
      list.rows.push_back(
          {source.KeyToString(source.key(function)), total, max_count, entry});
  }
  return list;
}

}  // namespace slimprof::internal
