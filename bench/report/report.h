// One HTML page on where the memory goes. It loads nothing.
//
// All text is written here, as escaped HTML. The script, report.js, is the same
// on every page and only shows and hides it, so no name ever becomes code.
#ifndef SLIMPROF_BENCH_REPORT_REPORT_H_
#define SLIMPROF_BENCH_REPORT_REPORT_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "heap/baseline.h"
#include "measure/subject.h"
#include "read/settings.h"
#include "slimprof/output.h"

namespace slimprof::bench {

// What a run measured, and how.
struct Findings {
  std::span<const Row> rows;
  std::span<const SubjectKind> kinds;
  const Workload& workload;
  const Settings& settings;
  // Crashes, and backends that disagree.
  std::span<const absl::Status> failures;
  const Baseline* baseline;  // May be null.
  absl::FunctionRef<bool(const Row&)> is_gated;
};

// Writes and commits it.
absl::Status WriteReport(const Findings& findings, Output& output);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_REPORT_H_
