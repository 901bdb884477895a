#ifndef SLIMPROF_CLI_FRAMEWORK_SUMMARY_REPORT_H_
#define SLIMPROF_CLI_FRAMEWORK_SUMMARY_REPORT_H_

#include "cli/framework/flags.h"
#include "slimprof/summary.h"

namespace slimprof::internal::cli {

// LLVM's --profile-summary-* flags.
struct ThresholdFlags : ThresholdOptions {
  void Define(Flags& flags);
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_SUMMARY_REPORT_H_
