// What in a profile makes it costly.
#ifndef SLIMPROF_BENCH_REPORT_ANATOMY_H_
#define SLIMPROF_BENCH_REPORT_ANATOMY_H_

#include <array>
#include <span>

#include "absl/status/status.h"
#include "heap/baseline.h"
#include "measure/subject.h"

namespace slimprof::bench {

// The least number of records in each class of nodes. A DenseMap holds 47
// before it grows.
inline constexpr std::array<size_t, 9> kRecordClasses = {0, 1, 2,  3, 4,
                                                         5, 9, 17, 48};

// Adds two keys. "nodes_by_records" has a count for each class. "costliest"
// lists the functions with the most entries, and the heap that each takes alone
// in each of `backends`.
absl::Status AddAnatomy(const Workload& workload,
                        std::span<const Backend> backends, Row& row);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_ANATOMY_H_
