// Work in a process of its own, which leaves this one's heap and peak RSS as
// they were. Call these while this process has one thread.
#ifndef SLIMPROF_BENCH_MEASURE_CHILD_H_
#define SLIMPROF_BENCH_MEASURE_CHILD_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "file/input.h"

namespace slimprof::bench {

// The bytes that `work` returns are mapped, and take no resident memory until
// they are read. The error is ResourceExhausted if the process ran out of
// memory, and Aborted if it crashed.
absl::StatusOr<internal::InputPtr> RunInChild(
    absl::FunctionRef<absl::StatusOr<std::string>()> work);

// Ends such a process, for a handler that cannot return.
[[noreturn]] void ExitOutOfMemory();

// All that `command` prints on both streams, whatever its exit status.
absl::StatusOr<std::string> OutputOf(std::vector<std::string> command);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_CHILD_H_
