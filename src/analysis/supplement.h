// Raises the functions that are cold in an instrumentation profile, and busy in
// a sample profile.
#ifndef SLIMPROF_ANALYSIS_SUPPLEMENT_H_
#define SLIMPROF_ANALYSIS_SUPPLEMENT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "instr/store/sum.h"
#include "slimprof/profile.h"

namespace slimprof::internal {

struct SupplementRule {
  uint32_t min_counters = 10;
  // With a larger share of zeros, a function is only marked as hot or warm.
  double most_zeros = 0.7;
  uint64_t cold_count = 0;  // Replaces the cold threshold, unless it is 0.
};

absl::Status Supplement(instr::Sum& sum, const Profile& samples,
                        const SupplementRule& rule,
                        const ThresholdOptions& cutoffs,
                        const WarningHandler& warn);

}  // namespace slimprof::internal

#endif  // SLIMPROF_ANALYSIS_SUPPLEMENT_H_
