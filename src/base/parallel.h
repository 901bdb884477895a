// The one way to run work on threads.
//
// A job is a number of tasks, which workers take in ascending order. Each
// worker holds memory of its own, such as a decoded function or an open block,
// so the number of workers follows a budget of bytes as well as the number of
// threads that was asked for.
#ifndef SLIMPROF_BASE_PARALLEL_H_
#define SLIMPROF_BASE_PARALLEL_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "slimprof/common.h"

namespace slimprof::internal {

struct Work {
  // At least one. Two may always run. Those beyond must fit, together, into
  // `bytes_spare` and a quarter of `bytes_kept`.
  size_t workers() const;

  size_t tasks = 0;
  int threads = 1;
  uint64_t bytes_each = 1;  // About what one worker holds.
  uint64_t bytes_kept = 0;  // About what the job holds with any number.
  uint64_t bytes_spare = uint64_t{4} << 20U;
};

// Cuts `items` items into tasks of `each`. The last may have fewer.
struct Slices {
  size_t size() const { return (items + each - 1) / each; }
  // The task's first item, and the one after its last.
  std::pair<size_t, size_t> operator[](size_t task) const {
    return {task * each, std::min(items, (task + 1) * each)};
  }

  size_t items;
  size_t each;
};

// Scratch for each worker, on cache lines of its own.
template <typename T>
class PerWorker {
 public:
  // Makes each from `arguments`.
  template <typename... Arguments>
  explicit PerWorker(const Work& work, Arguments&... arguments) {
    const size_t workers = work.workers();
    slots_.reserve(workers);
    while (slots_.size() < workers) slots_.push_back({T(arguments...)});
  }

  size_t size() const { return slots_.size(); }
  T& operator[](size_t worker) { return slots_[worker].value; }

 private:
  struct alignas(128) Slot {
    T value;
  };

  std::vector<Slot> slots_;
};

// `worker` is below Work::workers(), and selects that worker's scratch.
using Task = absl::FunctionRef<absl::Status(size_t worker, size_t task)>;

// Calls `run` for each task. The caller is worker 0. After a failure no further
// task starts, and the error is that of the lowest failed task, as with one
// thread. Running out of memory is such an error. Any other exception is a
// failure too, and is thrown again on the caller's thread once every worker has
// stopped.
absl::Status RunTasks(const Work& work, Task run);

// RunTasks() with results in order: each task's `run` is followed, on the same
// worker, by its `finish`, and those calls come one at a time in task order.
absl::Status RunTasks(const Work& work, Task run, Task finish);

// Counts the steps of one stage, from any thread, for a handler that outlives
// it.
class Progress {
 public:
  Progress(const ProgressHandler& handler, std::string_view stage,
           uint64_t total)
      : handler_(handler), stage_(stage), total_(total) {}

  void Advance(uint64_t steps) {
    if (!handler_) return;
    const std::scoped_lock lock(mutex_);
    done_ += steps;
    handler_(stage_, done_, total_);
  }

 private:
  const ProgressHandler& handler_;
  std::string_view stage_;
  uint64_t total_;
  std::mutex mutex_;
  uint64_t done_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_PARALLEL_H_
