// Bisect() for a caller that keeps verdicts from one run to the next.
#ifndef SLIMPROF_BISECT_RESUMABLE_BISECT_H_
#define SLIMPROF_BISECT_RESUMABLE_BISECT_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slimprof/bisect.h"
#include "slimprof/profile.h"

namespace slimprof::internal {

// Receives all the verdicts that stand, whenever they change: none once they
// have been contradicted. The runs that confirm a culprit are not among them.
using SaveVerdicts = absl::FunctionRef<absl::Status(std::span<const Verdict>)>;

// How far a search had come when an error of its judge ended it.
struct SearchProgress {
  // The confirming runs that held. A search that begins with a number here
  // takes its first so many for done.
  size_t confirmations = 0;
  Bisection confirmed = {};
  // Of the next cause, the functions that have been found, and those among
  // which one more is being sought. Both are in key order.
  std::vector<std::string> found = {};
  std::vector<std::string> suspects = {};
};

// Takes `saved` for the first verdicts, in place of asking `judge`.
absl::StatusOr<Bisection> ResumeBisect(const Profile& good, const Profile& bad,
                                       Judge judge,
                                       std::span<const Verdict> saved,
                                       SaveVerdicts save,
                                       SearchProgress& progress);

}  // namespace slimprof::internal

#endif  // SLIMPROF_BISECT_RESUMABLE_BISECT_H_
