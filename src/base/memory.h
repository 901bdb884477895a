#ifndef SLIMPROF_BASE_MEMORY_H_
#define SLIMPROF_BASE_MEMORY_H_

#include <cstddef>
#include <vector>

namespace slimprof::internal {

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

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_MEMORY_H_
