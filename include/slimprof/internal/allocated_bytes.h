// Internal: no part of the API, and free to change.
#ifndef SLIMPROF_INTERNAL_ALLOCATED_BYTES_H_
#define SLIMPROF_INTERNAL_ALLOCATED_BYTES_H_

#include <malloc.h>

#include <cstddef>
#include <cstdlib>

namespace slimprof::internal {

// What an allocation really takes, with whichever allocator the program links.
// Not every pointer may be asked its size, so it makes a trial allocation.
inline size_t AllocatedBytes(size_t requested) {
  void* trial = requested == 0 ? nullptr : std::malloc(requested);
  const size_t bytes = trial == nullptr ? requested : malloc_usable_size(trial);
  std::free(trial);
  return bytes;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_ALLOCATED_BYTES_H_
