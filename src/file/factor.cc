#include "file/factor.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/errors.h"

namespace slimprof::internal {

absl::StatusOr<Factor> Factor::Parse(std::string_view text) {
  Factor factor;
  std::string digits(text);
  bool too_fine = false;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    for (size_t i = point; i < digits.size(); ++i) {
      factor.denominator = SaturatingMultiply(factor.denominator, 10, too_fine);
    }
  }
  if (too_fine || !std::ranges::all_of(digits, absl::ascii_isdigit) ||
      !absl::SimpleAtoi(digits, &factor.numerator) || factor.numerator == 0) {
    return InvalidArgument(
        Quote(text),
        " is not a decimal number above 0, such as 0.05, of at most 19 digits");
  }
  return Of(factor.numerator, factor.denominator);
}

// Takes the last convergent of the continued fraction that fits. Shifting both
// terms would leave the smaller one few bits.
Factor Factor::Of(WideSum numerator, WideSum denominator) {
  Factor before{0, 1};
  Factor last{1, 0};
  while (denominator != 0) {
    const WideSum term = numerator / denominator;
    if (term > kMaxCount) break;
    const WideSum above = (term * last.numerator) + before.numerator;
    const WideSum below = (term * last.denominator) + before.denominator;
    if (std::max(above, below) > kMaxCount) break;
    before = std::exchange(last, {Saturate(above), Saturate(below)});
    numerator = std::exchange(denominator, numerator % denominator);
  }
  if (last.denominator == 0) return {kMaxCount, 1};
  return last.numerator == 0 ? Factor{1, kMaxCount} : last;
}

Factor Factor::Product(Factor a, Factor b, Factor c) {
  std::array factors = {a, b, c};
  std::sort(factors.begin(), factors.end());
  return factors[0] * factors[2] * factors[1];
}

Factor operator+(Factor a, Factor b) {
  const WideSum first = WideSum{a.numerator} * b.denominator;
  const WideSum second = WideSum{b.numerator} * a.denominator;
  const WideSum denominator = WideSum{a.denominator} * b.denominator;
  if (first <= ~second) return Factor::Of(first + second, denominator);
  return Factor::Of((first / 2) + (second / 2), denominator / 2);
}

uint64_t Factor::Times(uint64_t count, bool& saturated) const {
  if (count == 0) return 0;
  const WideSum product =
      ((WideSum{count} * numerator) + (denominator / 2)) / denominator;
  saturated = saturated || product > kMaxCount;
  return std::max<uint64_t>(Saturate(product), 1);
}

Summary Factor::Times(Summary summary) const {
  bool saturated = false;
  for (uint64_t* count : {&summary.total_count, &summary.max_count,
                          &summary.max_function_count}) {
    *count = Times(*count, saturated);
  }
  for (Summary::Row& row : summary.rows) {
    row.min_count = Times(row.min_count, saturated);
  }
  return summary;
}

std::string Factor::ToString() const {
  std::string text = Cat(numerator / denominator);
  WideSum rest = numerator % denominator;
  if (rest != 0) text += '.';
  for (; rest != 0; rest = rest * 10 % denominator)
    text += static_cast<char>('0' + (rest * 10 / denominator));
  return text;
}

}  // namespace slimprof::internal
