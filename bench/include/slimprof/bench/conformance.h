// Checks a backend against a plain model. Link slimprof::conformance, which
// brings no allocator and so works under sanitizers, or slimprof::bench.
//
//   EXPECT_EQ(CheckConformance(BTreeBackend()), absl::OkStatus());
#ifndef SLIMPROF_BENCH_CONFORMANCE_H_
#define SLIMPROF_BENCH_CONFORMANCE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "slimprof/backend.h"

namespace slimprof::bench {

// Reads, writes, merges and, if it can, edits seeded random profiles. The error
// names the step after which the two first differed, and shows both answers.
absl::Status CheckConformance(Backend backend, uint64_t seed = 1);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_CONFORMANCE_H_
