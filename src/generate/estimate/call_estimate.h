#ifndef SLIMPROF_GENERATE_ESTIMATE_CALL_ESTIMATE_H_
#define SLIMPROF_GENERATE_ESTIMATE_CALL_ESTIMATE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "generate/counts.h"

namespace slimprof::internal::generate {

// Shares out each function's entry count among its callers, as branches. What
// no known caller accounts for comes from kOutside.
//
// `entries` have the estimate for each function's address, as `to`. `sites`
// have that for each call, whose target is kOutside if it is indirect. `stacks`
// have the samples that were taken during a call of a function. They
// decide for indirect calls, and for direct ones with a count below `thin`,
// which rests on too few samples.
std::vector<Count> EstimateCalls(std::span<const Count> entries,
                                 std::span<const Count> sites,
                                 std::span<const Count> stacks, uint64_t thin);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_CALL_ESTIMATE_H_
