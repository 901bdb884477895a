#ifndef SLIMPROF_STORAGE_PROFILE_SUMMARY_BUILDER_H_
#define SLIMPROF_STORAGE_PROFILE_SUMMARY_BUILDER_H_

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "base/histogram.h"
#include "slimprof/summary.h"
#include "storage/profile/function_source.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// Gathers a summary from functions in any order. It is a collector.
class SummaryBuilder {
 public:
  void Add(size_t function, const FunctionTree& tree);
  void Add(uint64_t head, std::span<const uint64_t> counts);
  void Add(const SummaryBuilder& other);

  // Uses only the cutoffs and the warning handler of `options`.
  Summary Finish(const SummaryOptions& options) const;

 private:
  uint64_t functions_ = 0;
  uint64_t max_head_ = 0;
  Histogram counts_;
};

absl::StatusOr<Summary> ComputeSummary(const SourcePtr& source,
                                       const SummaryOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_SUMMARY_BUILDER_H_
