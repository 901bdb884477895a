#include "cli/framework/summary_report.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "base/histogram.h"

namespace slimprof::internal::cli {

void ThresholdFlags::Define(Flags& flags) {
  flags.Add("profile-summary-cutoff-hot=N", &hot_cutoff,
            "Hot counts make up N millionths (990000)");
  flags.Add("profile-summary-cutoff-cold=N", &cold_cutoff,
            "Cold counts lie past N millionths (999999)");
  flags.Add("profile-summary-hot-count=N", &hot_count,
            "The hot threshold itself");
  flags.Add("profile-summary-cold-count=N", &cold_count,
            "The cold threshold itself");
  flags.Add("profile-summary-contextless", &contextless,
            "Add up contexts for the summary (default)");
}

void DetailedSummaryFlags::Define(Flags& flags) {
  flags.Add("detailed-summary", &wanted, "Print the summary");
  flags.Add(
      "detailed-summary-cutoffs=N,...",
      [this](std::string_view list) {
        for (const absl::string_view text : absl::StrSplit(ToAbsl(list), ',')) {
          ASSIGN_OR_RETURN(const uint64_t cutoff,
                           ParseNumber(ToStd(text), kCutoffScale));
          cutoffs.push_back(static_cast<uint32_t>(cutoff));
        }
        return absl::OkStatus();
      },
      "Its rows, in millionths");
}

void PrintSummaryTotals(Printer& out, const Summary& summary,
                        uint64_t max_internal_count) {
  out.Put("Total functions: ", summary.num_functions,
          "\nMaximum function count: ", summary.max_function_count,
          "\nMaximum internal block count: ", max_internal_count,
          "\nTotal number of blocks: ", summary.num_counts,
          "\nTotal count: ", summary.total_count, "\n");
}

void PrintSummaryRows(Printer& out, const Summary& summary) {
  out.Put("Detailed summary:\n");
  for (const Summary::Row& row : summary.rows) {
    // In single precision, as LLVM rounds.
    const float blocks = summary.num_counts == 0
                             ? 0
                             : 100 * static_cast<float>(row.num_counts) /
                                   static_cast<float>(summary.num_counts);
    out.Put(absl::StrFormat(
        "%d blocks (%.2f%%) with count >= %d account for %g%% of the total "
        "counts.\n",
        row.num_counts, blocks, row.min_count, row.cutoff / 1e4));
  }
}

}  // namespace slimprof::internal::cli
