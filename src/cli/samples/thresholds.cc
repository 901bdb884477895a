#include "cli/samples/thresholds.h"

#include "absl/strings/str_cat.h"

namespace slimprof::cli {
namespace {

absl::StatusOr<uint64_t> Threshold(const Summary& summary, uint32_t cutoff,
                                   std::optional<uint64_t> count) {
  if (!count) count = summary.Threshold(cutoff);
  if (count) return *count;
  return absl::InvalidArgumentError(
      absl::StrCat("the summary has no row for the cutoff ", cutoff));
}

}  // namespace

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

absl::StatusOr<Summary> ThresholdFlags::SummaryOf(
    const Profile& profile, int threads, const WarningHandler& warn) const {
  return profile.GetSummary(
      {.contextless = contextless, .threads = threads, .warn = warn});
}

absl::StatusOr<uint64_t> ThresholdFlags::Hot(const Summary& summary) const {
  return Threshold(summary, hot_cutoff, hot_count);
}

absl::StatusOr<uint64_t> ThresholdFlags::Cold(const Summary& summary) const {
  return Threshold(summary, cold_cutoff, cold_count);
}

}  // namespace slimprof::cli
