// The pass behind CompareProfiles(), for a caller that gathers more in it.
// Side 0 is the base, and side 1 the test.
#ifndef SLIMPROF_OPS_OVERLAP_H_
#define SLIMPROF_OPS_OVERLAP_H_

#include <array>
#include <cstddef>
#include <functional>

#include "base/counts.h"
#include "base/parallel.h"
#include "slimprof/compare.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

// Either callback may be empty.
struct OverlapObserver {
  // Hears of each side of each function, on the worker that decoded it.
  std::function<void(size_t worker, size_t side, size_t function,
                     const FunctionTree&)>
      on_tree = {};
  // Hears of each function afterwards, in key order, and may change its row.
  // `samples` has the exact sum of each side's whole profile.
  std::function<void(FunctionOverlap& row, NameId name,
                     std::array<WideSum, 2> samples)>
      on_function = {};
};

// `both` is SideBySide(base, test). `observer` replaces `options.visit`.
absl::StatusOr<Overlap> MeasureOverlap(const Profile& base, const Profile& test,
                                       const UnionSource& both,
                                       const Work& work,
                                       const CompareOptions& options,
                                       const OverlapObserver& observer);

// What a function adds to the similarity of two profiles, if it has those
// shares of them. `alike` is the similarity of its own samples, from 0 to 1.
double WeighFunction(double alike, double base_share, double test_share);
// Rounds a similarity that is very close to 1, as llvm-profdata does.
double RoundedToOne(double similarity);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_OVERLAP_H_
