// What `merge` and `generate` can do to a sample profile before it is written.
#ifndef SLIMPROF_OPS_MERGE_STEPS_H_
#define SLIMPROF_OPS_MERGE_STEPS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "file/merge_inputs.h"
#include "slimprof/layout.h"
#include "slimprof/summary.h"

namespace slimprof::internal {

// In the order in which the steps are taken.
struct MergeSteps {
  enum class Layout : uint8_t { kKeep, kNest, kFlat };

  // Forgets the summary of the larger profile that this one was cut from.
  bool recompute_summary = false;
  ThresholdOptions thresholds;
  ColdContextRule cold;  // Its threshold comes from `thresholds`.
  Layout layout = Layout::kKeep;
  bool duplicate_into_base = false;
  std::function<absl::StatusOr<Profile>(const Profile&)> filter;
  std::optional<bool> partial;
  bool drop_symbols = false;
  // Names to add to the symbol list, one on each line.
  std::string symbols_file;
  // For those names. The profile's own are renamed while it is added up.
  Renames renames;
  std::optional<Factor> scale;
};

absl::StatusOr<Profile> ApplyMergeSteps(Profile profile,
                                        const MergeSteps& steps,
                                        const LayoutOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_STEPS_H_
