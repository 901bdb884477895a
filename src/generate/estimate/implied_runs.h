// Code that ran only a few times has no samples, and GCC takes it for never
// run. GCC 16 then says the same of every block that follows a call of it, so
// one such call before a hot loop has the loop optimised for size. A clone
// gets the counts of its calls, so the same befalls one whose callers have
// none.
#ifndef SLIMPROF_GENERATE_ESTIMATE_IMPLIED_RUNS_H_
#define SLIMPROF_GENERATE_ESTIMATE_IMPLIED_RUNS_H_

#include "generate/counts.h"

namespace slimprof::internal::generate {

// Gives the count 1 to the shortest way from a function's entry to each block
// that ran, to that from main to each function that ran without a known caller,
// and to the shortest way through each function without counts that is called
// on those. `counts` have no contexts.
void AddImpliedRuns(program::Program& program, Counts& counts);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_IMPLIED_RUNS_H_
