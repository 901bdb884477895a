// What is wrong with a trace, in the words that the user is told.
#ifndef SLIMPROF_GENERATE_COUNT_DIAGNOSIS_H_
#define SLIMPROF_GENERATE_COUNT_DIAGNOSIS_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "generate/count/binary_matcher.h"
#include "generate/count/sample_tally.h"
#include "generate/counts.h"
#include "generate/settings.h"
#include "trace/trace.h"

namespace slimprof::internal::generate {

// The checks on one trace that has been read.
struct Diagnosis {
  // Refuses a trace that would make the profile wrong, and warns of doubts.
  absl::Status Check(const BinaryMatcher& matcher) const;
  // Whether the trace has no usable sample of the binary.
  bool IsUseless() const {
    return tally.WithBranches() + tally.only_address == 0;
  }
  std::string WhyUseless() const;
  // Why its stacks give no contexts. Empty if they do, or it was not meant to
  // have any.
  std::string WhyNoContexts() const;
  // Advice for a trace whose stacks give contexts, but not all. Else empty.
  std::string AdviceOnStacks() const;

  const std::string& name;
  const trace::TraceStats& stats;
  const SampleTally& tally;
  const program::Program& program;
  const Settings& settings;
};

// As Diagnosis::Check(), for the sum of all traces, which has these `branches`.
absl::Status CheckRanges(const SampleTally& tally,
                         std::span<const Count> branches,
                         const program::Program& program,
                         const WarningHandler& warn);

// Refuses an estimate from so few `samples` that it may do harm.
absl::Status CheckSampleCount(uint64_t samples, const program::Program& program,
                              const Settings& settings);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_DIAGNOSIS_H_
