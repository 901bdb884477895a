#ifndef SLIMPROF_ANALYSIS_SAMPLES_FIND_REMAPPING_H_
#define SLIMPROF_ANALYSIS_SAMPLES_FIND_REMAPPING_H_

#include "absl/status/statusor.h"
#include "analysis/binary/binary_reader.h"
#include "analysis/remapping.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::cli {

// Covers inlinees, call targets and the symbol list too. The program has been
// read whole.
absl::StatusOr<Remapping> FindRemapping(const ProfileData& profile,
                                        const Binary& binary, int threads);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_SAMPLES_FIND_REMAPPING_H_
