#ifndef SLIMPROF_BASE_FRESHNESS_H_
#define SLIMPROF_BASE_FRESHNESS_H_

#include <cstdint>

namespace slimprof::internal {

// How old the answer to "has the file changed?" may be. Asking the system takes
// about as long as decoding a function, and even reading the exact time would
// slow a lookup.
enum class Freshness : uint8_t {
  kNow,
  kOpen,    // A tenth of a millisecond, on a local disk.
  kLookup,  // A tick of the kernel's clock.
  kScan,    // A second, since a merge takes turns at thousands of files.
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_FRESHNESS_H_
