#ifndef SLIMPROF_ANALYSIS_SAMPLES_FIT_H_
#define SLIMPROF_ANALYSIS_SAMPLES_FIT_H_

#include "absl/status/statusor.h"
#include "analysis/binary/binary_reader.h"
#include "analysis/fit.h"
#include "analysis/explain.h"
#include "slimprof/profile.h"

namespace slimprof::internal::cli {

// A sample fits if its function does, and each that this is inlined into. The
// outermost that does not is the miss.
absl::StatusOr<Fit> MeasureFit(const Profile& profile, Binary& binary,
                               int threads);

// For each of `functions`, the first line that MeasureFit() would call moved,
// or 0 if the checksum of its probes differs. It reads the whole program only
// to confirm that lines have moved.
absl::StatusOr<FunctionFacts::StaleOffsets> FindStaleOffsets(
    const Profile& profile, Binary& binary, const Words& functions,
    int threads);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_SAMPLES_FIT_H_
