// Makes a changed copy of a sample profile, in the same backend.
//
// The copy keeps all that is not changed: flags, contexts, checksums and the
// symbol list. Its summary follows the new counts, unless the profile was cut
// from a larger one, whose summary it then keeps.
#ifndef SLIMPROF_TRANSFORM_H_
#define SLIMPROF_TRANSFORM_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slimprof/function_editor.h"
#include "slimprof/function_samples.h"
#include "slimprof/layout.h"
#include "slimprof/profile.h"

namespace slimprof {

// Multiplies every count by numerator / denominator, and a kept summary too.
// Neither may be 0. A count is rounded to the nearest, but never to 0.
absl::StatusOr<Profile> ScaleProfile(const Profile& profile, uint64_t numerator,
                                     uint64_t denominator = 1,
                                     const LayoutOptions& options = {});

// Calls `edit` for each top-level function or context, in name or context
// order. `copy` starts out equal to `original`, which does not change, so the
// one can be edited while the other is visited. The first error is returned.
absl::StatusOr<Profile> EditFunctions(
    const Profile& profile,
    absl::FunctionRef<absl::Status(FunctionSamples original,
                                   FunctionEditor copy)>
        edit);

}  // namespace slimprof

#endif  // SLIMPROF_TRANSFORM_H_
