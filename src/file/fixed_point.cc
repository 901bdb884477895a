#include "file/fixed_point.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/strings.h"

namespace slimprof::internal {
namespace {

// Leaves room for rounding, and for entries that a late rename joins.
constexpr uint64_t kMostUnits = uint64_t{1} << 62U;
constexpr Factor kHalf{1, 2};
// Makes one unit of any number but 0.
constexpr Factor kNoShare{1, kMaxCount};

}  // namespace

std::optional<FixedPoint> FixedPoint::IfNeeded(
    std::span<const WeightedFile> inputs, bool normalize) {
  // It fits if the weights are decimal. If not, some products are rounded.
  uint64_t multiple = 1;
  for (const WeightedFile& input : inputs) {
    const uint64_t denominator = input.weight.denominator;
    const WideSum next =
        WideSum{multiple / std::gcd(multiple, denominator)} * denominator;
    if (next <= kMaxCount) multiple = Saturate(next);
  }
  if (multiple == 1 && !normalize) return std::nullopt;
  return FixedPoint(normalize, {multiple << std::countl_zero(multiple)});
}

Factor FixedPoint::Admit(Factor weight, InputSize size) {
  const bool is_first = normalize_ && size.samples != 0 && !weights_;
  if (is_first) {
    first_samples_ = size.samples;
    largest_ = 1;
  }
  if (normalize_ && size.samples != 0) {
    // A sum of weighted sizes may not fit into a Factor, but their mean does.
    const Factor all = weights_ ? *weights_ + weight : weight;
    if (weights_) {
      const Factor share = Factor{} / all;
      mean_size_ = Factor::Product(mean_size_, *weights_, share) +
                   Factor::Product(Factor::Of(size.samples, first_samples_),
                                   weight, share);
    }
    weights_ = all;
  }
  const auto added = [&] {
    bool saturated = false;
    return ToUnits(weight, size).Times(size.largest, saturated);
  };
  // A unit never exceeds a count of the result. What overflows then saturates.
  const Factor fewest = mean_size_;
  const Factor before = units_;
  while (largest_ + added() > kMostUnits && fewest < units_) {
    const Factor half = units_ * kHalf;
    if (fewest < half) largest_ = (largest_ + 1) / 2;
    units_ = std::max(half, fewest);
  }
  largest_ += added();
  return is_first ? kNoShare : units_ / before;
}

Factor FixedPoint::ToUnits(Factor weight, InputSize size) const {
  if (!weights_) return weight * units_;
  if (size.samples == 0) return kNoShare;
  return Factor::Product(weight, Factor::Of(first_samples_, size.samples),
                         units_);
}

std::optional<std::string> FixedPoint::WarningFor(std::string_view path,
                                                  InputSize size) const {
  if (!normalize_ || size.samples != 0) return std::nullopt;
  return Cat(PrintablePath(path),
             ": it has no counts to normalize, so it gets no share of the sum");
}

}  // namespace slimprof::internal
