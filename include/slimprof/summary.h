// Statistics of a profile's counts, from which compilers tell hot from cold.
#ifndef SLIMPROF_SUMMARY_H_
#define SLIMPROF_SUMMARY_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "slimprof/common.h"

namespace slimprof {

// Cutoffs are shares of all samples, in millionths.
inline constexpr uint32_t kHotCutoff = 990000;
inline constexpr uint32_t kColdCutoff = 999999;

struct Summary {
  // The `num_counts` counts of at least `min_count` make up `cutoff`.
  struct Row {
    uint32_t cutoff = 0;
    uint64_t min_count = 0;
    uint64_t num_counts = 0;

    friend bool operator==(const Row& a, const Row& b) {
      return a.cutoff == b.cutoff && a.min_count == b.min_count &&
             a.num_counts == b.num_counts;
    }
    SLIMPROF_DERIVE_NOT_EQUAL(Row, Row)
  };

  uint64_t total_count = 0;  // Saturates.
  uint64_t max_count = 0;
  uint64_t max_function_count = 0;  // The largest head count.
  uint64_t num_counts = 0;
  uint64_t num_functions = 0;
  std::vector<Row> rows;

  // The min_count of the first row whose cutoff is at least `cutoff`.
  std::optional<uint64_t> Threshold(uint32_t cutoff) const;

  friend bool operator==(const Summary& a, const Summary& b) {
    return a.total_count == b.total_count && a.max_count == b.max_count &&
           a.max_function_count == b.max_function_count &&
           a.num_counts == b.num_counts && a.num_functions == b.num_functions &&
           a.rows == b.rows;
  }
  SLIMPROF_DERIVE_NOT_EQUAL(Summary, Summary)
};

struct SummaryOptions {
  // Whether the contexts of each function are first added together.
  bool contextless = true;
  // The rows wanted, each at most 1000000. Empty means LLVM's sixteen.
  absl::Span<const uint32_t> cutoffs = {};
  int threads = 1;
  // Hears if the total saturates.
  WarningHandler warn = {};
};

// How hot and cold are told apart, as by LLVM's --profile-summary-* options.
struct ThresholdOptions {
  uint32_t hot_cutoff = kHotCutoff;
  uint32_t cold_cutoff = kColdCutoff;
  // If set, these replace the counts that the summary has at the cutoffs.
  std::optional<uint64_t> hot_count = {};
  std::optional<uint64_t> cold_count = {};
  bool contextless = true;  // As in SummaryOptions.
};

}  // namespace slimprof

#endif  // SLIMPROF_SUMMARY_H_
