// The arithmetic of a merge that normalises, or whose weights are fractions.
//
// Rounding each input would add up to half a count of error for each. So the
// sum is kept in fixed point and rounded once, at the end. A count becomes as
// many units as 64 bits allow, and when an input would make the sum overflow,
// the units are made coarser. While a count is a multiple of the weights'
// denominators, their products are exact.
//
// To normalise, each input is brought to the size of the first, and the last
// step brings all of them to their weighted mean size. That needs no input to
// be read twice, and leaves the sum as large as it would be without
// normalising. With the largest size in place of the mean, a profile that is
// merged into itself every night would grow exponentially, and with the
// smallest, one short run would round the detail of all others away.
//
// An input without samples may still have totals, head counts and targets. No
// factor brings it to the common size, so beside inputs with samples each of
// its numbers is one unit.
#ifndef SLIMPROF_FILE_FIXED_POINT_H_
#define SLIMPROF_FILE_FIXED_POINT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/counts.h"
#include "file/factor.h"
#include "file/merge_inputs.h"

namespace slimprof::internal {

struct InputSize {
  WideSum samples = 0;  // What normalising makes equal.
  // The most that the input adds to any one number of the sum.
  uint64_t largest = 0;
};

class FixedPoint {
 public:
  // None if whole numbers will do. No weight is 0.
  static std::optional<FixedPoint> IfNeeded(
      std::span<const WeightedFile> inputs, bool normalize);

  // Makes room for an input. Returns what the sum so far must be multiplied by.
  Factor Admit(Factor weight, InputSize size);
  // These two hold until the next Admit(). The first turns the counts of an
  // admitted input into units, and the second the sum into counts.
  Factor ToUnits(Factor weight, InputSize size) const;
  Factor ToCounts() const { return mean_size_ / units_; }

  // The warning for an input that cannot be normalised, if this is one.
  std::optional<std::string> WarningFor(std::string_view path,
                                        InputSize size) const;

 private:
  FixedPoint(bool normalize, Factor units)
      : normalize_(normalize), units_(units) {}

  bool normalize_;
  Factor units_;         // For a count of the first input, at weight 1.
  WideSum largest_ = 0;  // No number in the sum has more units.
  // These three are of the inputs that have been normalised.
  WideSum first_samples_ = 0;
  std::optional<Factor> weights_;
  Factor mean_size_;  // Weighted, and relative to the first.
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_FIXED_POINT_H_
