// All of `bench_read` in a program of your own. Link slimprof::bench.
#ifndef SLIMPROF_BENCH_BENCH_READ_H_
#define SLIMPROF_BENCH_BENCH_READ_H_

#include "absl/types/span.h"
#include "slimprof/backend.h"

namespace slimprof::bench {

// Returns what main() should. It measures `backends` beside the library's, and
// the first of them is the default. Call it before any thread is started, since
// each measurement runs in a forked process.
int BenchReadMain(int argc, char** argv,
                  absl::Span<const Backend> backends = {});

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_BENCH_READ_H_
