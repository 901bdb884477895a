// Clang keeps branch weights and call counts in 32 bits, and misreads larger
// ones.
#ifndef SLIMPROF_IO_LARGE_COUNTS_H_
#define SLIMPROF_IO_LARGE_COUNTS_H_

#include <cstdint>
#include <string>

namespace slimprof::internal {

inline constexpr uint64_t kLargeCount = uint64_t{1} << 32U;

// What to do about a profile whose largest count, on a line or of a call
// target, is at least kLargeCount.
std::string LargeCountAdvice(uint64_t largest);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_LARGE_COUNTS_H_
