#ifndef SLIMPROF_STORAGE_PROFILE_SUM_LOSSES_H_
#define SLIMPROF_STORAGE_PROFILE_SUM_LOSSES_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/losses.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

// ReportLoss() for each function of `sum` that saturated or had a conflict when
// it was decoded. Each message begins with `input`, which may be empty.
inline absl::Status ReportLossesOf(const UnionSource& sum,
                                   std::string_view input,
                                   const WarningHandler& warn) {
  absl::Status first;
  sum.WarnOfProblems(input, [&](std::string_view message) {
    first.Update(ReportLoss(warn, message));
  });
  return first;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_SUM_LOSSES_H_
