#include "cli/framework/summary_report.h"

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

}  // namespace slimprof::internal::cli
