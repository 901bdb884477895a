#ifndef SLIMPROF_BASE_THREAD_H_
#define SLIMPROF_BASE_THREAD_H_

#include <pthread.h>

#include <csignal>
#include <cstddef>
#include <functional>

#include "absl/functional/function_ref.h"

namespace slimprof::internal {

// Holds any recursion over a profile of the greatest depth that can be read.
inline constexpr size_t kStackBytes = size_t{8} << 20U;

// A thread with a stack of known size: that of std::thread follows `ulimit -s`
// or the C library. The destructor waits for it.
class Thread {
 public:
  // `work` must not throw.
  explicit Thread(std::function<void()> work, size_t stack_bytes = kStackBytes);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

  // If the system had no thread to give, `work` never runs.
  bool started() const { return started_; }

 private:
  std::function<void()> work_;
  pthread_t handle_ = {};
  bool started_ = false;
};

// Holds back this thread's signals while it lives.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { Restore(); }

  // Gives the calling thread the mask from before.
  void Restore() const { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_ = {};
};

// For main(): runs `work`, which must not throw, on a stack of kStackBytes. If
// that takes a thread, signals go to that thread alone.
void RunOnFullStack(absl::FunctionRef<void()> work);

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_THREAD_H_
