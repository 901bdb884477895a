// Raises the functions that are cold in an instrumentation profile, and busy in
// a sample profile.
#ifndef SLIMPROF_ANALYSIS_SUPPLEMENT_H_
#define SLIMPROF_ANALYSIS_SUPPLEMENT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "cli/framework/summary_report.h"
#include "instr/store/sum.h"
#include "slimprof/profile.h"

namespace slimprof::internal::cli {

struct SupplementRule {
  uint32_t min_counters = 10;
  // With a larger share of zeros, a function's counts are given up.
  double most_zeros = 0.7;
  uint64_t cold_count = 0;  // In place of the summary's, unless it is 0.
  ThresholdFlags thresholds;
};

absl::Status Supplement(instr::Sum& sum, const Profile& samples,
                        const SupplementRule& rule, const WarningHandler& warn);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_SUPPLEMENT_H_
