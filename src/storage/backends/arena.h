#ifndef SLIMPROF_STORAGE_BACKENDS_ARENA_H_
#define SLIMPROF_STORAGE_BACKENDS_ARENA_H_

#include <memory>

#include "absl/status/statusor.h"
#include "storage/profile/function_source.h"
#include "storage/profile/storage.h"

namespace slimprof::internal {

// A packed copy of `source` that needs nothing of it afterwards. Functions keep
// their numbers.
absl::StatusOr<std::shared_ptr<Storage>> BuildArena(
    const SourcePtr& source, const BuildOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_BACKENDS_ARENA_H_
