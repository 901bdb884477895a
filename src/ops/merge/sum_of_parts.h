// The summary of a sum whose inputs were cut out of larger profiles.
//
// The counts that are left are known exactly. Of those that were cut, a part's
// stored summary tells how many samples lay above each of its thresholds. Where
// the inputs have the same functions, those counts would have been added to the
// other inputs', and so are taken to be larger. Where they have none in common,
// they stay as they are. The estimate is exact for a part that is added to
// itself, and tends to the computed summary as less is cut.
#ifndef SLIMPROF_OPS_MERGE_SUM_OF_PARTS_H_
#define SLIMPROF_OPS_MERGE_SUM_OF_PARTS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "file/factor.h"
#include "slimprof/summary.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// What a part lacks of its whole.
struct Remainder {
  // The counts of at least `min_count`.
  struct Level {
    uint64_t min_count = 0;
    uint64_t samples = 0;
    uint64_t counts = 0;
  };

  static absl::StatusOr<Remainder> Of(const SourcePtr& part, Summary whole,
                                      int threads);

  Summary whole;
  std::vector<Level> levels;  // By descending count, from none to all.
  uint64_t functions = 0;
  Factor weight = {};  // By which the sum has multiplied the part.
};

// The numbers of functions in the inputs of a sum, whether parts or not: their
// sum, and the largest.
struct FunctionCounts {
  uint64_t total = 0;
  uint64_t most = 0;
};

absl::StatusOr<Summary> EstimateWhole(const SourcePtr& sum,
                                      std::vector<Remainder> remainders,
                                      FunctionCounts inputs, int threads);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_SUM_OF_PARTS_H_
