#ifndef SLIMPROF_BENCH_READ_MAIN_H_
#define SLIMPROF_BENCH_READ_MAIN_H_

#include <vector>

#include "measure/subject.h"

namespace slimprof::bench {

// All of bench_read and bench_read_llvm, which differ only in their subjects.
int BenchReadMain(int argc, char** argv, std::vector<SubjectKind> kinds,
                  const std::string& default_kind);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_READ_MAIN_H_
