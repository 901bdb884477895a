#include "base/thread.h"

#include <sys/resource.h>

#include <utility>

namespace slimprof::internal {

Thread::Thread(std::function<void()> work, size_t stack_bytes)
    : work_(std::move(work)) {
  const auto run = [](void* self) -> void* {
    static_cast<Thread*>(self)->work_();
    return nullptr;
  };
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return;
  started_ = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
             pthread_create(&handle_, &attributes, run, this) == 0;
  pthread_attr_destroy(&attributes);
}

Thread::~Thread() {
  if (started_) pthread_join(handle_, nullptr);
}

HeldSignals::HeldSignals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before_);
}

void RunOnFullStack(absl::FunctionRef<void()> work) {
  // The main thread is preferred, since its heap grows at less cost.
  rlimit limit = {};
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < kStackBytes) {
    const HeldSignals held;
    const Thread thread([&] {
      held.Restore();
      work();
    });
    if (thread.started()) return;
  }
  work();
}

}  // namespace slimprof::internal
