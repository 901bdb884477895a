// Bisect() for a caller that keeps verdicts from one run to the next.
#ifndef SLIMPROF_OPS_RESUMABLE_BISECT_H_
#define SLIMPROF_OPS_RESUMABLE_BISECT_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slimprof/bisect.h"
#include "slimprof/profile.h"

namespace slimprof::internal {

// Receives all the verdicts that stand, whenever they change: none once they
// have been contradicted. The runs that confirm a culprit are not among them.
using SaveVerdicts = absl::FunctionRef<absl::Status(std::span<const Verdict>)>;

// Takes `saved` for the first verdicts, in place of asking `judge`.
absl::StatusOr<Bisection> ResumeBisect(const Profile& good, const Profile& bad,
                                       Judge judge,
                                       std::span<const Verdict> saved,
                                       SaveVerdicts save);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_RESUMABLE_BISECT_H_
