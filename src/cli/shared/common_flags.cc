#include "cli/shared/common_flags.h"

#include "absl/strings/str_cat.h"
#include "base/strings.h"
#include "cli/framework/command.h"

namespace slimprof::internal::cli {

void InputListFlags::Define(Flags& flags, bool for_traces) {
  flags.Add("weighted-input=W,FILE", &inputs.weighted,
            for_traces ? "An input whose counts are multiplied by W"
                       : "Multiply this input by W, such as 3 or 0.5");
  flags.Add("f|input-files=LIST", &inputs.list_file,
            "Inputs, as lines of FILE or W,FILE");
  flags.Add("dump-input-file-list", &list_only, "Print the inputs and stop");
  if (for_traces) return;
  flags.Add("normalize", &normalize,
            "Give each input the same total before its weight");
  flags.AddChoice("failure-mode=any|warn|all", &failure_mode,
                  {FailureMode::kAny, FailureMode::kWarn, FailureMode::kAll},
                  "With warn or all, skip unreadable inputs");
  flags.Add("llvm-order", &inputs.llvm_order,
            "Decide conflicts as llvm-profdata does");
}

void InputListFlags::TakeOperands(const Operands& operands) {
  inputs.operands = operands.words;
  for (size_t i = 0; i < operands.flags.size(); ++i) {
    const std::string& flag = operands.flags[i];
    const size_t before = operands.words_before_flag[i];
    if (flag == "weighted-input") {
      inputs.operands_before_weighted.push_back(before);
    } else if (flag == "f" || flag == "input-files") {
      inputs.operands_before_list = before;
      inputs.weighted_before_list = inputs.operands_before_weighted.size();
    }
  }
}

absl::Status InputListFlags::PrintFiles() const {
  std::string text;
  for (const WeightedFile& input : files) {
    absl::StrAppend(&text, input.weight.ToString(), ",",
                    PrintablePath(input.name), "\n");
  }
  return PrintText(text);
}

void DefineFunctionLists(Flags& flags, FunctionLists& lists) {
  flags.Add("function-list=FILE", &lists.keep.files,
            "Take the functions that FILE names, one a line");
  flags.Add("no-function-list=FILE", &lists.drop.files,
            "Leave out the functions that FILE names");
}

void DefineThresholdFlags(Flags& flags, ThresholdOptions& thresholds) {
  flags.Add("profile-summary-cutoff-hot=N", &thresholds.hot_cutoff,
            "Hot counts make up N millionths (990000)");
  flags.Add("profile-summary-cutoff-cold=N", &thresholds.cold_cutoff,
            "Cold counts lie past N millionths (999999)");
  flags.Add("profile-summary-hot-count=N", &thresholds.hot_count,
            "The hot threshold itself");
  flags.Add("profile-summary-cold-count=N", &thresholds.cold_count,
            "The cold threshold itself");
  flags.Add("profile-summary-contextless", &thresholds.contextless,
            "Add up contexts for the summary (default)");
}

}  // namespace slimprof::internal::cli
