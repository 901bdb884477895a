#ifndef SLIMPROF_BASE_OUT_OF_MEMORY_H_
#define SLIMPROF_BASE_OUT_OF_MEMORY_H_

#include <new>

#include "absl/status/status.h"

namespace slimprof::internal {

// It allocates nothing: other threads may hold all the memory that there is.
absl::Status OutOfMemoryError();

// Runs `work`, and turns a failed allocation into its error.
template <typename Work>
auto CatchOutOfMemory(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return OutOfMemoryError();
  }
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_OUT_OF_MEMORY_H_
