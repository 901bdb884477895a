#ifndef SLIMPROF_BASE_HISTOGRAM_H_
#define SLIMPROF_BASE_HISTOGRAM_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "slimprof/summary.h"

namespace slimprof::internal {

// The cutoff that stands for all samples.
inline constexpr uint32_t kCutoffScale = 1000000;

// The figures of a summary beside its rows, with their names in messages.
inline constexpr std::array<std::pair<const char*, uint64_t Summary::*>, 5>
    kSummaryFigures = {{{"number of functions", &Summary::num_functions},
                        {"total count", &Summary::total_count},
                        {"number of blocks", &Summary::num_counts},
                        {"largest count", &Summary::max_count},
                        {"largest head count", &Summary::max_function_count}}};

// `given`, or else the threshold that `summary` has for `cutoff`.
absl::StatusOr<uint64_t> ThresholdAt(const Summary& summary, uint32_t cutoff,
                                     std::optional<uint64_t> given = {});

// How often each count occurs in a profile of any kind.
class Histogram {
 public:
  void Add(uint64_t count) {
    ++(count < kSmallCounts ? small_counts_[count] : large_counts_[count]);
  }
  void Add(const Histogram& other);

  // All but the figures on functions. Uses the cutoffs and `warn` of `options`.
  Summary Summarise(const SummaryOptions& options) const;

 private:
  // Most counts are small, and skip the hash map.
  static constexpr size_t kSmallCounts = 4096;

  std::vector<uint64_t> small_counts_ = std::vector<uint64_t>(kSmallCounts);
  HashMap<uint64_t, uint64_t> large_counts_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_HISTOGRAM_H_
