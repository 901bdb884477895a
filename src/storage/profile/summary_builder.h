#ifndef SLIMPROF_STORAGE_PROFILE_SUMMARY_BUILDER_H_
#define SLIMPROF_STORAGE_PROFILE_SUMMARY_BUILDER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "slimprof/summary.h"
#include "slimprof/types.h"
#include "storage/profile/function_source.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// Gathers a summary from functions in any order. Use one for each thread.
class SummaryBuilder {
 public:
  SummaryBuilder();

  void Add(const FunctionTree& tree);
  void Add(const SummaryBuilder& other);

  // Of `options`, uses the cutoffs and the warning handler.
  Summary Finish(const SummaryOptions& options) const;

 private:
  void AddCounts(std::span<const Record> records);

  uint64_t functions_ = 0;
  uint64_t max_head_ = 0;
  // How often each count occurs. Most are small, and skip the hash map.
  std::vector<uint64_t> small_counts_;
  absl::flat_hash_map<uint64_t, uint64_t> large_counts_;
};

absl::StatusOr<Summary> ComputeSummary(const SourcePtr& source,
                                       const SummaryOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_SUMMARY_BUILDER_H_
