#ifndef SLIMPROF_OPS_MERGE_SCALE_H_
#define SLIMPROF_OPS_MERGE_SCALE_H_

#include <atomic>

#include "absl/status/statusor.h"
#include "file/factor.h"
#include "file/fixed_point.h"
#include "slimprof/layout.h"
#include "slimprof/profile.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// The figures from which a FixedPoint takes its scale. The samples are those
// that a summary counts.
absl::StatusOr<InputSize> SizeOf(const FunctionSource& source, int threads);

// A view with every count, total and head count multiplied. Decoding it may set
// `saturated`.
SourcePtr ViewScaled(SourcePtr source, Factor factor,
                     std::atomic<bool>& saturated);

// Multiplies as ViewScaled() does, into a new profile.
absl::StatusOr<Profile> Scale(const Profile& profile, Factor factor,
                              const LayoutOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_SCALE_H_
