// From samples of single instructions to the counts that branch records would
// have given.
//
// Such samples follow time, and crowd behind slow instructions. But a block
// runs as often as it is entered and left, so each function's counts are fitted
// to its control flow, where many blocks correct the few slow ones.
#ifndef SLIMPROF_GENERATE_ESTIMATE_ESTIMATE_H_
#define SLIMPROF_GENERATE_ESTIMATE_ESTIMATE_H_

#include <cstdint>

#include "generate/counts.h"

namespace slimprof::internal::generate {

// Replaces the ranges of `counts`, which are single addresses, with
// blocks, and adds the calls as branches. They were `samples` in number, before
// their traces were weighted.
void EstimateCounts(uint64_t samples, program::Program& program,
                    Counts& counts);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_ESTIMATE_H_
