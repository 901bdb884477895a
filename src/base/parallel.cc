#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/out_of_memory.h"

namespace slimprof::internal {

size_t WorkerCount(size_t tasks, int threads) {
  return std::clamp<size_t>(tasks, 1, std::max(threads, 1));
}

absl::Status ParallelFor(
    size_t tasks, int threads,
    absl::FunctionRef<absl::Status(size_t worker, size_t task)> run) {
  std::atomic<size_t> next_task = 0;
  std::mutex mutex;
  size_t failed_task = tasks;
  absl::Status failure;
  const auto work = [&](size_t worker) {
    for (size_t task = next_task++; task < tasks; task = next_task++) {
      absl::Status status = CatchOutOfMemory([&] { return run(worker, task); });
      if (status.ok()) continue;
      next_task = tasks;
      const std::scoped_lock lock(mutex);
      if (task < failed_task) {
        failed_task = task;
        failure = std::move(status);
      }
    }
  };
  std::vector<std::jthread> helpers;
  for (size_t worker = 1; worker < WorkerCount(tasks, threads); ++worker) {
    try {
      helpers.emplace_back(work, worker);
    } catch (const std::exception&) {
      break;  // Fewer threads give the same result.
    }
  }
  work(0);
  helpers.clear();
  return failure;
}

absl::Status OrderedParallelFor(
    size_t tasks, int threads,
    absl::FunctionRef<absl::Status(size_t worker, size_t task)> run,
    absl::FunctionRef<absl::Status(size_t worker, size_t task)> finish) {
  std::mutex mutex;
  std::condition_variable turn_changed;
  size_t turn = 0;
  bool failed = false;
  return ParallelFor(tasks, threads, [&](size_t worker, size_t task) {
    absl::Status status = CatchOutOfMemory([&] { return run(worker, task); });
    std::unique_lock lock(mutex);
    turn_changed.wait(lock, [&] { return turn == task; });
    if (status.ok() && !failed) {
      status = CatchOutOfMemory([&] { return finish(worker, task); });
    }
    failed = failed || !status.ok();
    ++turn;
    turn_changed.notify_all();
    return status;
  });
}

}  // namespace slimprof::internal
