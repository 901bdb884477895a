// Counts stop at 2^64-1. Each function sets `saturated` when one does, and
// never clears it.
#ifndef SLIMPROF_BASE_COUNTS_H_
#define SLIMPROF_BASE_COUNTS_H_

#include <cstdint>
#include <limits>

namespace slimprof::internal {

inline constexpr uint64_t kMaxCount = std::numeric_limits<uint64_t>::max();

inline uint64_t SaturatingAdd(uint64_t a, uint64_t b, bool& saturated) {
  uint64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) [[likely]]
    return sum;
  saturated = true;
  return kMaxCount;
}

inline uint64_t SaturatingMultiply(uint64_t a, uint64_t b, bool& saturated) {
  uint64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) [[likely]]
    return product;
  saturated = true;
  return kMaxCount;
}

inline uint64_t SaturatingAdd(uint64_t a, uint64_t b) {
  bool saturated = false;
  return SaturatingAdd(a, b, saturated);
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_COUNTS_H_
