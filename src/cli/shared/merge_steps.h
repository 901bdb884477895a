#ifndef SLIMPROF_CLI_SHARED_MERGE_STEPS_H_
#define SLIMPROF_CLI_SHARED_MERGE_STEPS_H_

#include <optional>
#include <string>
#include <vector>

#include "analysis/function_filter.h"
#include "cli/shared/input_flags.h"
#include "cli/shared/sample_writer.h"
#include "ops/merge/scale.h"
#include "slimprof/layout.h"
#include "slimprof/merge.h"

namespace slimprof::internal::cli {

// A command whose profile goes through all the steps of `merge`.
class MergingCommand : public WritingCommand {
 protected:
  // Without the flags that choose a format.
  void DefineMergeSteps(Flags& flags);
  // Call it before the work. `lists` are other files that the command reads.
  absl::Status CheckMergeFlags(Words lists);
  // Renames and adds up.
  absl::StatusOr<Profile> AddUp(const std::vector<MergeInput>& inputs,
                                const MergeFlags& flags = {});
  // All the steps after that. `inputs` are the profiles that it was made from.
  absl::Status ReshapeAndWrite(Profile profile, const Words& inputs);

  bool renames() const { return !renames_file_.empty(); }
  const ThresholdFlags& thresholds() const { return thresholds_; }
  bool duplicates_into_base() const { return duplicate_into_base_; }

 private:
  enum class Layout : uint8_t { kKeep, kNest, kFlat };

  absl::Status Reshape(Profile& profile);
  absl::Status Filter(Profile& profile);
  absl::Status SetProperties(Profile& profile);

  std::string renames_file_;
  Renames renames_;
  FilterFlags filter_;
  std::string symbols_file_;
  bool drop_symbols_ = false;
  std::optional<bool> partial_;
  std::optional<Factor> scale_;
  ColdContextRule cold_;
  Layout layout_ = Layout::kKeep;
  bool duplicate_into_base_ = false;
  ThresholdFlags thresholds_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_MERGE_STEPS_H_
