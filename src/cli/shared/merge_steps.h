#ifndef SLIMPROF_CLI_SHARED_MERGE_STEPS_H_
#define SLIMPROF_CLI_SHARED_MERGE_STEPS_H_

#include <string>
#include <vector>

#include "analysis/search/function_filter.h"
#include "cli/shared/sample_writer.h"
#include "ops/merge/steps.h"
#include "slimprof/merge.h"

namespace slimprof::internal::cli {

// The flags of the steps that `merge` and `generate` share. Renaming and
// filtering serve both kinds of profile.
class MergeStepFlags {
 public:
  MergeStepFlags(SampleCommand& command, SampleWriter& writer)
      : command_(command), writer_(writer) {}

  void DefineRenameAndFilter(Flags& flags);
  void DefineForSamples(Flags& flags);

  // Reads the files that the flags name. The output must be none of them, and
  // none of `other_files`.
  absl::Status ReadFiles(Words other_files);
  // Notes how many functions the filter dropped, and warns of unmatched flags.
  void ReportFilter();

  // Renames and adds up. It sets the handlers, threads and read options of
  // `options` from the command's flags.
  absl::StatusOr<Profile> AddUp(const std::vector<MergeInput>& inputs,
                                MergeOptions options = {});
  // Takes the other steps. `inputs` are the files that `profile` was made from.
  absl::Status FinishAndWrite(Profile profile, const Words& inputs);

  std::string renames_file;
  MergeFilter filter;
  MergeSteps steps;

 private:
  SampleCommand& command_;
  SampleWriter& writer_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_MERGE_STEPS_H_
