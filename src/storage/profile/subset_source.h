// Some of the functions of a source.
#ifndef SLIMPROF_STORAGE_PROFILE_SUBSET_SOURCE_H_
#define SLIMPROF_STORAGE_PROFILE_SUBSET_SOURCE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// A view with the tables of `source`, whose function i is `functions[i]`.
SourcePtr ViewSubset(const SourcePtr& source, std::vector<uint32_t> functions);

// A copy whose tables hold only what those functions use, at a cost that
// follows them and not the source.
absl::StatusOr<SourcePtr> CopySubset(const FunctionSource& source,
                                     std::span<const uint32_t> functions);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_SUBSET_SOURCE_H_
