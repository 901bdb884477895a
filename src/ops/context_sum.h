// Sums of functions that come to share a key, for the operations of layout.h.
#ifndef SLIMPROF_OPS_CONTEXT_SUM_H_
#define SLIMPROF_OPS_CONTEXT_SUM_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "slimprof/layout.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

using SumPtr = std::shared_ptr<const UnionSource>;

// Adds up `functions` of `source`, in that order, under the contexts that
// `rewrite` makes of theirs. It must leave the last function as it is.
absl::StatusOr<SumPtr> SumByContext(
    const SourcePtr& source, std::vector<uint32_t> functions,
    absl::FunctionRef<void(std::vector<ContextFrame>&)> rewrite);

// Reports the problems in the functions that have been decoded.
void WarnOfProblems(const UnionSource& sum, const WarningHandler& warn);

// Derive(), then WarnOfProblems().
absl::StatusOr<Profile> DeriveSum(const Profile& original, const SumPtr& sum,
                                  const LayoutOptions& options);

// A view whose top-level functions have no attributes.
SourcePtr WithoutAttributes(SourcePtr source);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_CONTEXT_SUM_H_
