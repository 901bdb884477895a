#ifndef SLIMPROF_BASE_ONCE_H_
#define SLIMPROF_BASE_ONCE_H_

#include <atomic>
#include <mutex>

namespace slimprof::internal {

// A value that the first thread to need it builds. A copy starts out unbuilt.
template <typename T>
class Once {
 public:
  Once() = default;
  Once(const Once& /*other*/) {}
  Once& operator=(const Once&) = delete;
  ~Once() { delete Mutable(); }

  template <typename Build>
  const T& Get(Build build) const {
    if (const T* value = Peek()) [[likely]]
      return *value;
    const std::scoped_lock lock(mutex_);
    if (Peek() == nullptr) {
      value_.store(new T(build()), std::memory_order_release);
    }
    return *Peek();
  }

  // Null until it is built.
  const T* Peek() const { return value_.load(std::memory_order_acquire); }

  // Needs exclusive access.
  T* Mutable() { return value_.load(std::memory_order_relaxed); }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<T*> value_ = nullptr;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_ONCE_H_
