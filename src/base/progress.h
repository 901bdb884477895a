#ifndef SLIMPROF_BASE_PROGRESS_H_
#define SLIMPROF_BASE_PROGRESS_H_

#include <cstdint>
#include <mutex>
#include <string_view>

#include "slimprof/common.h"

namespace slimprof::internal {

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

#endif  // SLIMPROF_BASE_PROGRESS_H_
