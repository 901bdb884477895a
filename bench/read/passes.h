// Timing, counting the heap and profiling it each get a fresh process. So no
// pass warms or fragments the memory of another, hooks never slow a clock, and
// the peak RSS is that of one load.
#ifndef SLIMPROF_BENCH_READ_PASSES_H_
#define SLIMPROF_BENCH_READ_PASSES_H_

#include <string_view>

#include "absl/status/status.h"
#include "heap/baseline.h"
#include "measure/subject.h"
#include "read/settings.h"

namespace slimprof::bench {

// These add to `row`, and fail as RunInChild() does.
absl::Status MeasureSubject(const SubjectKind& kind, const Workload& workload,
                            const Settings& settings, std::string_view plan,
                            Row& row);
absl::Status MeasureDecoding(const Workload& workload, Row& row);

// Runs `pass` in a child, and keeps what it adds to `row`.
absl::Status RunPass(Row& row, absl::FunctionRef<absl::Status(Row&)> pass);

// The parts of a heap, as a row's keys have them before "_bytes". The last is
// what the allocator holds beyond the backend's own account.
inline constexpr std::array<const char*, 7> kPurposes = {
    "names", "contexts", "nodes", "records", "index", "slack", "other"};

// The parts of "records" and "index" that have keys of their own.
inline constexpr std::array<const char*, 4> kRoles = {
    "call_targets", "call_sites", "callees", "functions"};

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_READ_PASSES_H_
