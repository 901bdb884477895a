// What in a profile makes it costly, and the report's sections on that.
#ifndef SLIMPROF_BENCH_REPORT_ANATOMY_H_
#define SLIMPROF_BENCH_REPORT_ANATOMY_H_

#include <span>

#include "absl/status/status.h"
#include "measure/workload.h"
#include "report/html.h"
#include "slimprof/backend.h"

namespace slimprof::bench {

// Loads the workload in a child. Adds how many entries the containers of each
// role hold, and the functions with the most entries, with the heap that each
// takes alone in each of `backends`.
absl::Status AddAnatomy(const Workload& workload,
                        std::span<const Backend> backends, Html& html);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_ANATOMY_H_
