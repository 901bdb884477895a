#ifndef SLIMPROF_BENCH_SYNTHETIC_GENERATE_H_
#define SLIMPROF_BENCH_SYNTHETIC_GENERATE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"
#include "synthetic/preset.h"

namespace slimprof::bench {

// One run of the program that `seed` gives, on the `lazy` backend: a function
// is made each time that it is read. The run samples `coverage` percent of
// them.
absl::StatusOr<Profile> Generate(const Preset& preset, uint64_t seed,
                                 uint64_t run, uint64_t coverage);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_SYNTHETIC_GENERATE_H_
