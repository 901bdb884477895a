#ifndef SLIMPROF_GENERATE_COUNT_COUNT_TRACES_H_
#define SLIMPROF_GENERATE_COUNT_COUNT_TRACES_H_

#include <span>

#include "absl/status/status.h"
#include "generate/counts.h"
#include "generate/settings.h"

namespace slimprof::internal::generate {

// Adds up `traces` in `counts`, which is empty, and tells what became of their
// samples. It is an error if none is of the binary.
absl::Status CountTraces(std::span<const TraceInput> traces,
                         program::Program& program, const Settings& settings,
                         Counts& counts, GenerateReport& report);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_COUNT_TRACES_H_
