#include "base/histogram.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"

namespace slimprof {

std::optional<uint64_t> Summary::Threshold(uint32_t cutoff) const {
  for (const Row& row : rows) {
    if (row.cutoff >= cutoff) return row.min_count;
  }
  return std::nullopt;
}

namespace internal {

constexpr std::array<uint32_t, 16> kStandardCutoffs = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

absl::StatusOr<uint64_t> ThresholdAt(const Summary& summary, uint32_t cutoff,
                                     std::optional<uint64_t> given) {
  if (!given) given = summary.Threshold(cutoff);
  if (given) return *given;
  return InvalidArgument("the summary has no row for the cutoff ", cutoff);
}

void Histogram::Add(const Histogram& other) {
  for (size_t i = 0; i < kSmallCounts; ++i)
    small_counts_[i] += other.small_counts_[i];
  for (const auto& [count, times] : other.large_counts_)
    large_counts_[count] += times;
}

Summary Histogram::Summarise(const SummaryOptions& options) const {
  std::vector<std::pair<uint64_t, uint64_t>> counts(large_counts_.begin(),
                                                    large_counts_.end());
  std::ranges::sort(counts, std::greater());
  for (size_t count = kSmallCounts; count-- > 0;) {
    if (small_counts_[count] > 0)
      counts.emplace_back(count, small_counts_[count]);
  }

  Summary summary{.max_count = counts.empty() ? 0 : counts[0].first};
  bool saturated = false;
  const auto add = [&](uint64_t& sum, uint64_t count, uint64_t times) {
    sum = SaturatingAdd(sum, SaturatingMultiply(count, times, saturated),
                        saturated);
  };
  for (const auto& [count, times] : counts) {
    add(summary.total_count, count, times);
    summary.num_counts += times;
  }
  if (saturated)
    Warn(options.warn, "the summary's total count is saturated at 2^64-1");

  const absl::Span<const uint32_t> wanted =
      options.cutoffs.empty() ? kStandardCutoffs : options.cutoffs;
  std::vector<uint32_t> cutoffs(wanted.begin(), wanted.end());
  std::ranges::sort(cutoffs);
  Summary::Row row;
  uint64_t sum = 0;
  auto next = counts.begin();
  for (const uint32_t cutoff : cutoffs) {
    const auto goal = __uint128_t{summary.total_count} * cutoff / kCutoffScale;
    for (; sum < goal && next != counts.end(); ++next) {
      add(sum, next->first, next->second);
      row.min_count = next->first;
      row.num_counts += next->second;
    }
    row.cutoff = cutoff;
    summary.rows.push_back(row);
  }
  return summary;
}

}  // namespace internal
}  // namespace slimprof
