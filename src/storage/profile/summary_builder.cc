#include "storage/profile/summary_builder.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/parallel.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "storage/profile/subset_source.h"
#include "storage/profile/union_source.h"

namespace slimprof {

std::optional<uint64_t> Summary::Threshold(uint32_t cutoff) const {
  for (const Row& row : rows) {
    if (row.cutoff >= cutoff) return row.min_count;
  }
  return std::nullopt;
}

namespace internal {
namespace {

constexpr size_t kSmallCounts = 4096;
constexpr uint32_t kCutoffScale = 1000000;
constexpr std::array<uint32_t, 16> kStandardCutoffs = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

}  // namespace

SummaryBuilder::SummaryBuilder() : small_counts_(kSmallCounts) {}

void SummaryBuilder::AddCounts(std::span<const Record> records) {
  for (const Record& record : records) {
    ++(record.count < kSmallCounts ? small_counts_[record.count]
                                   : large_counts_[record.count]);
  }
}

void SummaryBuilder::Add(const FunctionTree& tree) {
  ++functions_;
  max_head_ = std::max(max_head_, tree.head);
  for (size_t i = 0; i < tree.nodes.size();) {
    const Node& node = tree.nodes[i];
    if (i > 0 && (node.attributes & kDuplicatedIntoBase) != 0) {
      i += node.size;
    } else {
      AddCounts(tree.RecordsOf(node));
      ++i;
    }
  }
}

void SummaryBuilder::Add(const SummaryBuilder& other) {
  functions_ += other.functions_;
  max_head_ = std::max(max_head_, other.max_head_);
  for (size_t i = 0; i < kSmallCounts; ++i) {
    small_counts_[i] += other.small_counts_[i];
  }
  for (const auto& [count, times] : other.large_counts_) {
    large_counts_[count] += times;
  }
}

Summary SummaryBuilder::Finish(const SummaryOptions& options) const {
  std::vector<std::pair<uint64_t, uint64_t>> counts(large_counts_.begin(),
                                                    large_counts_.end());
  std::ranges::sort(counts, std::greater());
  for (size_t count = kSmallCounts; count-- > 0;) {
    if (small_counts_[count] > 0)
      counts.emplace_back(count, small_counts_[count]);
  }

  Summary summary{.max_count = counts.empty() ? 0 : counts[0].first,
                  .max_function_count = max_head_,
                  .num_functions = functions_};
  bool saturated = false;
  const auto add = [&](uint64_t& sum, uint64_t count, uint64_t times) {
    sum = SaturatingAdd(sum, SaturatingMultiply(count, times, saturated),
                        saturated);
  };
  for (const auto& [count, times] : counts) {
    add(summary.total_count, count, times);
    summary.num_counts += times;
  }
  if (saturated) {
    Warn(options.warn, "the summary's total count is saturated at 2^64-1");
  }

  std::vector<uint32_t> cutoffs(options.cutoffs.begin(), options.cutoffs.end());
  if (cutoffs.empty())
    cutoffs.assign(kStandardCutoffs.begin(), kStandardCutoffs.end());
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

absl::StatusOr<Summary> ComputeSummary(const SourcePtr& source,
                                       const SummaryOptions& options) {
  for (const uint32_t cutoff : options.cutoffs) {
    if (cutoff > kCutoffScale) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the summary cutoff ", cutoff, " is above ", kCutoffScale));
    }
  }
  SourcePtr functions = source;
  if (source->contexts() != nullptr && options.contextless) {
    // In a fixed order, since the first of two equally hot checksums wins.
    ASSIGN_OR_RETURN(functions, UnionSource::Create(
                                    {{ViewSubset(source, KeyOrder(*source))}},
                                    {.collision = Collision::kHottest,
                                     .drop_contexts = true}));
  }
  PerWorker<SummaryBuilder> builders(ScanWorkers(*functions, options.threads));
  RETURN_IF_ERROR(ScanFunctions(*functions, {options.threads},
                                [&](size_t worker, size_t, FunctionTree& tree) {
                                  builders[worker].Add(tree);
                                  return absl::OkStatus();
                                }));
  for (size_t i = 1; i < builders.size(); ++i) builders[0].Add(builders[i]);
  return builders[0].Finish(options);
}

}  // namespace internal
}  // namespace slimprof
