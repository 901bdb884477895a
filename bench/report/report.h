// One self-contained HTML page on where the memory goes. It has no script.
#ifndef SLIMPROF_BENCH_REPORT_REPORT_H_
#define SLIMPROF_BENCH_REPORT_REPORT_H_

#include <span>

#include "absl/status/status.h"
#include "heap/baseline.h"
#include "measure/subject.h"
#include "read/settings.h"
#include "slimprof/output.h"

namespace slimprof::bench {

// Writes and commits it. `baseline` may be null.
absl::Status WriteReport(std::span<const Row> rows,
                         std::span<const SubjectKind> kinds,
                         const Workload& workload, const Settings& settings,
                         const Baseline* baseline, Output& output);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_REPORT_H_
