#ifndef SLIMPROF_GENERATE_COUNT_DATA_ACCESSES_H_
#define SLIMPROF_GENERATE_COUNT_DATA_ACCESSES_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "generate/counts.h"
#include "generate/settings.h"

namespace slimprof::internal::generate {

// How often an instruction read from a vtable.
struct VtableAccess {
  Address instruction;
  NameId vtable;
  uint64_t count;
};

// From the text of `perf report -D`, for a trace of loads.
absl::StatusOr<std::vector<VtableAccess>> ReadVtableAccesses(
    program::Program& program, const Settings& settings);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_DATA_ACCESSES_H_
