// The heap gate: a run's figures beside those of an earlier one.
#ifndef SLIMPROF_BENCH_HEAP_BASELINE_H_
#define SLIMPROF_BENCH_HEAP_BASELINE_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/framework/json.h"
#include "slimprof/bench/heap_meter.h"

namespace slimprof::bench {

// What was measured of one backend or scope, with the keys of
// docs/benchmarks.md.
using Row = internal::cli::Json;

void AddFigures(const HeapFigures& figures, Row& row);

struct Change {
  // Such as "+3.5%".
  std::string Percent() const;
  bool Exceeds(double tolerance_percent) const;

  const char* what;
  int64_t before;
  int64_t now;
};

class Baseline {
 public:
  // Takes rows one after another or in an array, in any layout.
  static absl::StatusOr<Baseline> Read(const std::string& path);

  // Those that it has figures of, on a profile of that size.
  std::vector<std::string> Backends(uint64_t file_bytes) const;
  // The row for the same backend or scope, and the same work. It has all its
  // figures.
  absl::StatusOr<Row> Find(const Row& now) const;
  // The error says what grew past the tolerance, and by how much.
  absl::Status Check(const Row& now, double tolerance_percent) const;

 private:
  std::string name_;
  std::vector<Row> rows_;
};

// Retained bytes, peak bytes and allocations.
std::array<Change, 3> ChangesBetween(const Row& before, const Row& now);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_HEAP_BASELINE_H_
