// The limits that a profile must keep before it is shipped.
#ifndef SLIMPROF_ANALYSIS_GATES_H_
#define SLIMPROF_ANALYSIS_GATES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "slimprof/fit.h"

namespace slimprof::internal::analysis {

// Each is a share. Only `min_match` has a default.
struct Limits {
  std::optional<double> min_match = {};
  std::optional<double> min_similarity = {};
  std::optional<double> max_lost = {};
  std::optional<double> max_drop = {};
};

// The first limit that a profile has broken.
struct Breach {
  enum Gate : uint8_t {
    kMinMatch,
    kMinSimilarity,
    kMaxLost,
    kMaxDrop,
    kEmptyBaseline,  // A limit on losses cannot be checked against it.
  };

  Gate gate;
  double share = 0;
  double limit = 0;
};

std::optional<Breach> CheckFit(const Fit& fit, const Limits& limits);

// How far a profile is from an earlier one, the baseline.
struct Drift {
  // By own lines, since what is inlined, and in which contexts, varies.
  Changes changes;
  double lost = 0;  // The baseline's share in `changes.vanished`.
  std::optional<Breach> breach = {};
  // Whether all this is of the second round of context-sensitive PGO.
  bool context_sensitive = false;
};

// Each round of context-sensitive PGO that the baseline has must pass. The
// result is of the round that fails, or else of the first that has counts.
absl::StatusOr<Drift> CheckDrift(AnyProfile baseline, AnyProfile profile,
                                 const Limits& limits, int threads);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_GATES_H_
