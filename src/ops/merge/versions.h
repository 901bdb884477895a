// Which version of a function has the most samples is known only when the last
// input of a rank has been read. Until then each version is added up apart.
#ifndef SLIMPROF_OPS_MERGE_VERSIONS_H_
#define SLIMPROF_OPS_MERGE_VERSIONS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "absl/status/statusor.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

// Adds up what the inputs of `sum` have of `functions`, as far as no checksum
// conflicts. Each such version goes into the source of the first input that has
// it. `weights` are those of the inputs, whose keys must not repeat.
absl::StatusOr<std::map<size_t, SourcePtr>> AddUpVersions(
    const UnionSource& sum, std::span<const uint64_t> weights,
    std::span<const uint32_t> functions);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_VERSIONS_H_
