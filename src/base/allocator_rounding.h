#ifndef SLIMPROF_BASE_ALLOCATOR_ROUNDING_H_
#define SLIMPROF_BASE_ALLOCATOR_ROUNDING_H_

#include <malloc.h>

#include <cstddef>
#include <cstdlib>
#include <vector>

namespace slimprof::internal {

// What an allocation really takes, with whichever allocator the program links.
// Not every pointer may be asked its size, so it makes a trial allocation.
inline size_t AllocatedBytes(size_t requested) {
  void* trial = requested == 0 ? nullptr : std::malloc(requested);
  const size_t bytes = trial == nullptr ? requested : malloc_usable_size(trial);
  std::free(trial);
  return bytes;
}

template <typename T>
size_t AllocatedBytes(const std::vector<T>& vector) {
  return AllocatedBytes(vector.capacity() * sizeof(T));
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_ALLOCATOR_ROUNDING_H_
