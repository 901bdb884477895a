#ifndef SLIMPROF_BASE_PARALLEL_H_
#define SLIMPROF_BASE_PARALLEL_H_

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace slimprof::internal {

// How many workers ParallelFor uses at most: at least one.
size_t WorkerCount(size_t tasks, int threads);

// Scratch for each worker, on cache lines of its own.
template <typename T>
class PerWorker {
 public:
  explicit PerWorker(size_t workers) : slots_(workers) {}

  size_t size() const { return slots_.size(); }
  T& operator[](size_t worker) { return slots_[worker].value; }

 private:
  struct alignas(128) Slot {
    T value;
  };

  std::vector<Slot> slots_;
};

// Runs `run` for each task in [0, tasks). Tasks start in ascending order, and
// `worker`, below WorkerCount(), selects per-thread scratch. The caller is
// worker 0. After a failure no further task starts, and the error is that of
// the lowest failed task, as with one thread. Running out of memory is such an
// error. Any other exception is a failure too, and is thrown again on the
// caller's thread once every worker has stopped.
absl::Status ParallelFor(
    size_t tasks, int threads,
    absl::FunctionRef<absl::Status(size_t worker, size_t task)> run);

// The same, but each task's `run` is followed, on the same worker, by its
// `finish`, and the calls of `finish` come one at a time in task order.
absl::Status OrderedParallelFor(
    size_t tasks, int threads,
    absl::FunctionRef<absl::Status(size_t worker, size_t task)> run,
    absl::FunctionRef<absl::Status(size_t worker, size_t task)> finish);

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_PARALLEL_H_
