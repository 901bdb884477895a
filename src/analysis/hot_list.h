#ifndef SLIMPROF_ANALYSIS_HOT_LIST_H_
#define SLIMPROF_ANALYSIS_HOT_LIST_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/counts.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// The functions of a sample profile that have a count of at least `threshold`.
struct HotList {
  struct Row {
    std::string name;
    uint64_t total;
    uint64_t max_count;
    uint64_t entry;
  };

  uint64_t threshold = 0;
  uint64_t functions = 0;
  uint64_t hot_functions = 0;
  // The sums of the totals of all functions, and of the hot ones.
  WideSum total = 0;
  WideSum hot_total = 0;
  std::vector<Row> rows;  // By descending total.
};

// Reads all of `source`. `max_rows` is 0 for no limit.
absl::StatusOr<HotList> ListHotFunctions(const FunctionSource& source,
                                         uint64_t threshold, size_t max_rows,
                                         int threads);

}  // namespace slimprof::internal

#endif  // SLIMPROF_ANALYSIS_HOT_LIST_H_
