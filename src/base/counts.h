// Counts stop at 2^64-1. Each function sets `saturated` when one does, and
// never clears it.
#ifndef SLIMPROF_BASE_COUNTS_H_
#define SLIMPROF_BASE_COUNTS_H_

#include <algorithm>
#include <array>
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

// Sums of counts that stay exact past 2^64, so that shares of them are right.
using WideSum = __uint128_t;

inline uint64_t Saturate(WideSum sum) {
  return static_cast<uint64_t>(std::min<WideSum>(sum, kMaxCount));
}

// 0 if `whole` is.
inline double Share(WideSum part, WideSum whole) {
  return whole == 0 ? 0
                    : static_cast<double>(part) / static_cast<double>(whole);
}

// A WideSum in 12 bytes, for tables with an entry for each function. It holds
// 2^32 of the largest counts, and saturates there.
class StoredSum {
 public:
  StoredSum() = default;
  explicit StoredSum(WideSum sum) {
    sum = std::min(sum, (WideSum{1} << 96U) - 1);
    words_ = {static_cast<uint32_t>(sum), static_cast<uint32_t>(sum >> 32U),
              static_cast<uint32_t>(sum >> 64U)};
  }

  WideSum value() const {
    return WideSum{words_[2]} << 64U | WideSum{words_[1]} << 32U | words_[0];
  }
  void Add(WideSum more) { *this = StoredSum(value() + more); }

 private:
  std::array<uint32_t, 3> words_ = {};
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_COUNTS_H_
