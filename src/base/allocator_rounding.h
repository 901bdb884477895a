#ifndef SLIMPROF_BASE_ALLOCATOR_ROUNDING_H_
#define SLIMPROF_BASE_ALLOCATOR_ROUNDING_H_

#include <malloc.h>

#include <cstddef>
#include <cstdlib>

#include "absl/container/flat_hash_map.h"

namespace slimprof::internal {

// What an allocation really takes, with whichever allocator the program links.
// Containers hide their pointers, so it makes a trial allocation of each size.
class AllocatorRounding {
 public:
  size_t SizeFor(size_t bytes) {
    if (bytes == 0) return 0;
    const auto [entry, is_new] = sizes_.try_emplace(bytes, bytes);
    if (void* trial = is_new ? std::malloc(bytes) : nullptr) {
      entry->second = malloc_usable_size(trial);
      std::free(trial);
    }
    return entry->second;
  }

 private:
  absl::flat_hash_map<size_t, size_t> sizes_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_ALLOCATOR_ROUNDING_H_
