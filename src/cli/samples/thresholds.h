#ifndef SLIMPROF_CLI_SAMPLES_THRESHOLDS_H_
#define SLIMPROF_CLI_SAMPLES_THRESHOLDS_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "slimprof/profile.h"

namespace slimprof::cli {

// LLVM's --profile-summary-* flags.
struct ThresholdFlags {
  uint32_t hot_cutoff = kHotCutoff;
  uint32_t cold_cutoff = kColdCutoff;
  std::optional<uint64_t> hot_count;
  std::optional<uint64_t> cold_count;
  bool contextless = true;

  void Define(Flags& flags);

  // The summary that the file stored, or else one computed as the flags say.
  absl::StatusOr<Summary> SummaryOf(const Profile& profile, int threads,
                                    const WarningHandler& warn) const;
  absl::StatusOr<uint64_t> Hot(const Summary& summary) const;
  absl::StatusOr<uint64_t> Cold(const Summary& summary) const;
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_THRESHOLDS_H_
