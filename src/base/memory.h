// What the library asks of the allocator and the kernel, beyond `new`.
#ifndef SLIMPROF_BASE_MEMORY_H_
#define SLIMPROF_BASE_MEMORY_H_

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

#include "slimprof/internal/allocated_bytes.h"

namespace slimprof::internal {

template <typename T>
size_t AllocatedBytes(const std::vector<T>& vector) {
  return AllocatedBytes(vector.capacity() * sizeof(T));
}

void PrefaultPages(void* memory, size_t bytes);

// Has the kernel provide, in one call, the pages of memory that is about to be
// filled. That costs a fraction of a fault for each. Only a hint.
inline void Prefault(void* memory, size_t bytes) {
  constexpr size_t kWorthACall = size_t{32} << 10U;
  if (bytes >= kWorthACall) PrefaultPages(memory, bytes);
}

template <typename T>
void ReserveToFill(std::vector<T>& vector, size_t size) {
  vector.reserve(size);
  Prefault(static_cast<void*>(vector.data()), size * sizeof(T));
}

// A block that takes no memory until it is written to. A large one grows by
// remapping its pages, where a string would need room for two copies.
class HeapBlock {
 public:
  char* data() const { return bytes_.get(); }
  size_t size() const { return bytes_ == nullptr ? 0 : size_; }

  // Keeps the contents, and clears nothing.
  void Resize(size_t size) {
    char* const old = bytes_.release();
    void* const moved = std::realloc(old, size == 0 ? 1 : size);
    bytes_.reset(moved == nullptr ? old : static_cast<char*>(moved));
    if (moved == nullptr) throw std::bad_alloc();
    size_ = size;
  }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  std::unique_ptr<char, Free> bytes_;
  size_t size_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_MEMORY_H_
