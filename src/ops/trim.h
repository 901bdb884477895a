// What `trim` and `extract` do besides the public operations.
#ifndef SLIMPROF_OPS_TRIM_H_
#define SLIMPROF_OPS_TRIM_H_

#include <string_view>

#include "absl/status/status.h"
#include "slimprof/summary.h"
#include "slimprof/trim.h"
#include "slimprof/write.h"

namespace slimprof::internal {

// Drops the coldest functions until the profile fits `options.size_limit`, and
// brings the figures of `trimmed` up to date.
absl::Status TrimToSizeLimit(Trimmed& trimmed, const WriteOptions& options);

// Warns if `borrowed` cannot stand in for a profile's `own` summary, because
// one hot threshold is more than twice the other. `path` is the lender's.
void WarnIfSummaryIsStale(const WarningHandler& warn, std::string_view path,
                          const Summary& borrowed, const Summary& own);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_TRIM_H_
