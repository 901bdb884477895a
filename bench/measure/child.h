#ifndef SLIMPROF_BENCH_MEASURE_CHILD_H_
#define SLIMPROF_BENCH_MEASURE_CHILD_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "file/input.h"

namespace slimprof::bench {

// Runs `work` in a process of its own, which leaves this one's heap and peak
// RSS as they were. The bytes that it returns are mapped, and take no resident
// memory until they are read. Call it while this process has one thread.
absl::StatusOr<internal::InputPtr> RunInChild(
    absl::FunctionRef<absl::StatusOr<std::string>()> work);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_CHILD_H_
