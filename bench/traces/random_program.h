#ifndef SLIMPROF_BENCH_TRACES_RANDOM_PROGRAM_H_
#define SLIMPROF_BENCH_TRACES_RANDOM_PROGRAM_H_

#include <cstddef>
#include <cstdint>
#include <string>

namespace slimprof::bench {

// The source of a program in C, which is also C++, with loops, inlining,
// recursion, tail calls and indirect calls. Its `main` calls `int run(void)`,
// which the macro LIBRARY leaves alone in the file. It runs until it is
// stopped.
std::string RandomProgram(uint64_t seed, size_t functions);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_TRACES_RANDOM_PROGRAM_H_
