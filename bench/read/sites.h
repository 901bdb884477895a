// What `bench_read` makes of a heap profile.
#ifndef SLIMPROF_BENCH_READ_SITES_H_
#define SLIMPROF_BENCH_READ_SITES_H_

#include <string>

#include "absl/status/status.h"
#include "heap/baseline.h"
#include "heap/heap_profile.h"

namespace slimprof::bench {

// The key "sites": the functions that hold the most, at the end or at the peak,
// or that allocate most often.
void AddSites(const HeapProfile& profile, Row& row);

// The key "stacks", for flame graphs: [frames, retained bytes, peak bytes]
// each.
void AddStacks(const HeapProfile& profile, Row& row);

// Writes STEM.NNNN.heap and STEM.NNNN.peak with the first number that is free,
// and names them in `row`.
absl::Status WriteHeapProfiles(const HeapProfile& profile,
                               const std::string& stem, Row& row);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_READ_SITES_H_
