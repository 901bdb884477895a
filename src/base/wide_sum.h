// Sums of counts that stay exact past 2^64, so that shares of them are right.
#ifndef SLIMPROF_BASE_WIDE_SUM_H_
#define SLIMPROF_BASE_WIDE_SUM_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/counts.h"

namespace slimprof::internal {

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

#endif  // SLIMPROF_BASE_WIDE_SUM_H_
