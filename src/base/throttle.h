#ifndef SLIMPROF_BASE_THROTTLE_H_
#define SLIMPROF_BASE_THROTTLE_H_

#include <atomic>
#include <cstdint>
#include <ctime>

#include "base/errors.h"

namespace slimprof::internal {

// Spaces out a check that is too slow to make on every call, such as asking the
// system whether a file has changed. Safe from many threads.
class Throttle {
 public:
  // The first `unthrottled` calls all check. The pause may last a tick longer.
  explicit Throttle(int64_t pause_ms, int64_t unthrottled = 1)
      : pause_ms_(pause_ms), unthrottled_(unthrottled) {}

  // A check that fails stays due, so its error comes again.
  absl::Status Run(auto check) const {
    if (NowMs() < due_ms_.load(std::memory_order_relaxed))
      return absl::OkStatus();
    RETURN_IF_ERROR(check());
    if (--unthrottled_ <= 0) due_ms_ = NowMs() + pause_ms_;
    return absl::OkStatus();
  }

 private:
  // By the coarse clock, since reading the exact one would slow a lookup.
  static int64_t NowMs() {
    timespec time = {};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (time.tv_sec * 1000) + (time.tv_nsec / 1'000'000);
  }

  int64_t pause_ms_;
  mutable std::atomic<int64_t> unthrottled_;
  mutable std::atomic<int64_t> due_ms_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_THROTTLE_H_
