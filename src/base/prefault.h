#ifndef SLIMPROF_BASE_PREFAULT_H_
#define SLIMPROF_BASE_PREFAULT_H_

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace slimprof::internal {

// Has the kernel provide, in one call, the pages of memory that is about to be
// filled. That costs a fraction of a fault for each. Only a hint.
inline void Prefault(void* memory, size_t bytes) {
  constexpr uintptr_t kPage = 4096;
  if (bytes < 8 * kPage) return;
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % kPage;
  madvise(static_cast<char*>(memory) + skipped,
          (bytes - skipped) / kPage * kPage, MADV_POPULATE_WRITE);
}

template <typename T>
void ReserveToFill(std::vector<T>& vector, size_t size) {
  vector.reserve(size);
  Prefault(static_cast<void*>(vector.data()), size * sizeof(T));
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_PREFAULT_H_
