#ifndef SLIMPROF_GENERATE_ESTIMATE_H_
#define SLIMPROF_GENERATE_ESTIMATE_H_

#include <span>
#include <vector>

#include "generate/counts.h"

namespace slimprof::internal::generate {

// From samples of single instructions, by address, to ranges.
//
// Every instruction of a basic block runs equally often, but the samples crowd
// behind the slow ones. So each block gets the mean of its instructions.
std::vector<Count> SpreadOverBlocks(std::span<const Count> samples,
                                    program::Program& program);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_H_
