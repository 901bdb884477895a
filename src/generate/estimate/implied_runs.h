// Counts for code that must have run, though no sample saw it. A compiler takes
// the count 0 for never, and may conclude the same of a hot loop behind it,
// which it then optimises for size.
//
// GCC 16 does so for every block that follows a call of a function with the
// count 0, and for a clone whose callers have none.
//
// Clang's inference joins such a loop to the entry by any path of the source,
// even an impossible one, such as the null arm of `p = c ? f() : NULL` and then
// past `if (!p) return`. Once that path is optimised away, only edges of
// probability 0 lead to the loop. The paths of the binary have been through
// that optimisation, so they are a better guess.
#ifndef SLIMPROF_GENERATE_ESTIMATE_IMPLIED_RUNS_H_
#define SLIMPROF_GENERATE_ESTIMATE_IMPLIED_RUNS_H_

#include "generate/counts.h"

namespace slimprof::internal::generate {

// Gives the count 1 to blocks without one, on these shortest paths.
//
// For GCC: from a function's entry to each block that ran, from main to each
// function that ran without a known caller, and through each function without
// counts that is called on those.
//
// For LLVM: from a function's entry to its hot blocks and on to a return, if a
// branch on the way to them has no count. The ranges must be sorted.
void AddImpliedRuns(program::Program& program, Counts& counts);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_IMPLIED_RUNS_H_
