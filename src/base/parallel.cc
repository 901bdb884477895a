#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/thread.h"

namespace slimprof::internal {

size_t Work::workers() const {
  const uint64_t affordable =
      2 + ((bytes_spare + (bytes_kept / 4)) / bytes_each);
  return std::clamp<size_t>(std::min<uint64_t>(tasks, affordable), 1,
                            std::max(threads, 1));
}

absl::Status RunTasks(const Work& work, Task run) {
  const size_t tasks = work.tasks;
  std::atomic<size_t> next_task = 0;
  std::mutex mutex;
  size_t failed_task = tasks;
  absl::Status failure;
  std::exception_ptr exception;
  const auto serve = [&](size_t worker) {
    for (size_t task = next_task++; task < tasks; task = next_task++) {
      absl::Status status;
      std::exception_ptr thrown;
      try {
        status = CatchOutOfMemory([&] { return run(worker, task); });
      } catch (...) {
        thrown = std::current_exception();
      }
      if (status.ok() && !thrown) continue;
      next_task = tasks;
      const std::scoped_lock lock(mutex);
      if (task < failed_task) {
        failed_task = task;
        failure = std::move(status);
        exception = std::move(thrown);
      }
    }
  };
  std::list<Thread> helpers;
  // Fewer threads give the same result.
  for (size_t worker = 1; worker < work.workers(); ++worker) {
    try {
      if (!helpers.emplace_back([&serve, worker] { serve(worker); }).started())
        break;
    } catch (const std::bad_alloc&) {
      break;
    }
  }
  serve(0);
  helpers.clear();
  if (exception) std::rethrow_exception(exception);
  return failure;
}

absl::Status RunTasks(const Work& work, Task run, Task finish) {
  std::mutex mutex;
  std::condition_variable turn_changed;
  size_t turn = 0;
  bool failed = false;
  return RunTasks(work, [&](size_t worker, size_t task) {
    std::unique_lock lock(mutex, std::defer_lock);
    const auto await_turn = [&] {
      if (!lock.owns_lock()) lock.lock();
      turn_changed.wait(lock, [&] { return turn == task; });
    };
    bool succeeded = false;
    // Later tasks wait for this, however the task ends.
    const absl::Cleanup pass_turn = [&] {
      await_turn();
      failed = failed || !succeeded;
      ++turn;
      turn_changed.notify_all();
    };
    RETURN_IF_ERROR(run(worker, task));
    await_turn();
    if (!failed) RETURN_IF_ERROR(finish(worker, task));
    succeeded = true;
    return absl::OkStatus();
  });
}

}  // namespace slimprof::internal
