#ifndef SLIMPROF_FILE_FACTOR_H_
#define SLIMPROF_FILE_FACTOR_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/counts.h"
#include "slimprof/summary.h"

namespace slimprof::internal {

// A positive fraction by which counts are multiplied. Its arithmetic is exact
// while both terms fit in 64 bits, and otherwise right to about 63 bits. It
// uses only integers, so every machine gives the same result.
struct Factor {
  // Such as "0.05" or "3".
  static absl::StatusOr<Factor> Parse(std::string_view text);
  // In lowest terms, and clamped to what those can hold. Neither may be 0.
  static Factor Of(WideSum numerator, WideSum denominator);

  // As a * b * c, but nothing is clamped unless the result is.
  static Factor Product(Factor a, Factor b, Factor c);

  // Rounds to the nearest, but never to 0, which would mean "never run".
  uint64_t Times(uint64_t count, bool& saturated) const;
  Summary Times(Summary summary) const;

  // The shortest decimal spelling of a factor that Parse() has made.
  std::string ToString() const;

  friend Factor operator+(Factor a, Factor b);
  friend Factor operator*(Factor a, Factor b) {
    return Of(WideSum{a.numerator} * b.numerator,
              WideSum{a.denominator} * b.denominator);
  }
  friend Factor operator/(Factor a, Factor b) {
    return a * Factor{b.denominator, b.numerator};
  }
  friend bool operator<(Factor a, Factor b) {
    return WideSum{a.numerator} * b.denominator <
           WideSum{b.numerator} * a.denominator;
  }
  bool is_one() const { return numerator == denominator; }

  uint64_t numerator = 1;
  uint64_t denominator = 1;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_FACTOR_H_
