#ifndef SLIMPROF_BENCH_MEASURE_READ_BENCHMARK_H_
#define SLIMPROF_BENCH_MEASURE_READ_BENCHMARK_H_

#include <span>

#include "measure/subject.h"

namespace slimprof::bench {

// All of bench_read and bench_read_llvm, which differ only in their subjects.
int ReadBenchmarkMain(int argc, char** argv, std::span<const SubjectKind> kinds,
                      const char* default_kind);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_READ_BENCHMARK_H_
