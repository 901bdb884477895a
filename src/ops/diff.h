#ifndef SLIMPROF_OPS_DIFF_H_
#define SLIMPROF_OPS_DIFF_H_

#include <vector>

#include "ops/tally.h"
#include "slimprof/compare.h"

namespace slimprof::internal {

// Two profiles, by the samples on each function's own lines.
struct OwnLineDiff {
  Overlap overlap;
  SourcePtr both;              // Has the names of the tallies.
  std::vector<Tally> tallies;  // Of the old profile, and of the new.
  double similarity;           // As that of ProfileDiff.
};

absl::StatusOr<OwnLineDiff> DiffOwnLines(const Profile& before,
                                         const Profile& after, int threads);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_DIFF_H_
