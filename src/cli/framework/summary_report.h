// Summaries as llvm-profdata prints them, for any kind of profile.
#ifndef SLIMPROF_CLI_FRAMEWORK_SUMMARY_REPORT_H_
#define SLIMPROF_CLI_FRAMEWORK_SUMMARY_REPORT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/framework/flags.h"
#include "cli/framework/printer.h"
#include "slimprof/summary.h"

namespace slimprof::internal::cli {

// LLVM's --profile-summary-* flags.
struct ThresholdFlags {
  uint32_t hot_cutoff = kHotCutoff;
  uint32_t cold_cutoff = kColdCutoff;
  std::optional<uint64_t> hot_count;
  std::optional<uint64_t> cold_count;
  bool contextless = true;

  void Define(Flags& flags);
};

struct DetailedSummaryFlags {
  bool wanted = false;
  std::vector<uint32_t> cutoffs;

  void Define(Flags& flags);
};

void PrintSummaryTotals(Printer& out, const Summary& summary,
                        uint64_t max_internal_count);
void PrintSummaryRows(Printer& out, const Summary& summary);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_SUMMARY_REPORT_H_
