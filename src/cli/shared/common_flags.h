// Groups of flags that several commands have.
#ifndef SLIMPROF_CLI_SHARED_COMMON_FLAGS_H_
#define SLIMPROF_CLI_SHARED_COMMON_FLAGS_H_

#include <vector>

#include "analysis/search/function_filter.h"
#include "cli/framework/flags.h"
#include "file/merge_inputs.h"
#include "slimprof/summary.h"

namespace slimprof::internal::cli {

// The flags that say what the inputs of `merge` or `generate` are.
struct InputListFlags {
  // Traces are neither skipped nor normalised.
  void Define(Flags& flags, bool for_traces = false);
  // Gives `inputs` the operands, and the places of the flags among them.
  void TakeOperands(const Operands& operands);
  // Writes `files` to standard output, as lines of "WEIGHT,FILE".
  absl::Status PrintFiles() const;

  InputFlags inputs;
  bool list_only = false;
  bool normalize = false;
  FailureMode failure_mode = FailureMode::kAny;
  std::vector<WeightedFile> files;  // What ListInputs() has made of `inputs`.
};

// --function-list and --no-function-list.
void DefineFunctionLists(Flags& flags, FunctionLists& lists);
// LLVM's --profile-summary-* flags.
void DefineThresholdFlags(Flags& flags, ThresholdOptions& thresholds);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_COMMON_FLAGS_H_
