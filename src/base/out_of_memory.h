#ifndef SLIMPROF_BASE_OUT_OF_MEMORY_H_
#define SLIMPROF_BASE_OUT_OF_MEMORY_H_

#include <new>

#include "absl/status/status.h"

namespace slimprof::internal {

// Runs `work`, and turns a failed allocation into its error. Unwinding frees
// enough memory for the message.
template <typename Work>
auto CatchOutOfMemory(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_OUT_OF_MEMORY_H_
