// Measures the memory of any scope, and gates it. Link slimprof::bench, which
// makes tcmalloc the program's allocator.
//
//   const HeapMeter meter;
//   const auto profile = ReadProfile(path, ArenaBackend());
//   const HeapFigures figures = *meter.Read();
//   absl::Status status = CheckHeap({"load", {path}}, figures, "heap.json");
#ifndef SLIMPROF_BENCH_HEAP_METER_H_
#define SLIMPROF_BENCH_HEAP_METER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace slimprof::bench {

// Bytes are those that the allocator gives out, plus anonymous mappings.
struct HeapFigures {
  int64_t heap_bytes = 0;
  int64_t mapped_bytes = 0;  // Of files, whether resident or not.
  int64_t peak_heap_bytes = 0;
  int64_t allocations = 0;

  int64_t retained_bytes() const { return heap_bytes + mapped_bytes; }

  // For the `counters` of a benchmark::State.
  template <typename Counters>
  void AddTo(Counters& counters) const {
    counters["heap"] = static_cast<double>(heap_bytes);
    counters["mapped"] = static_cast<double>(mapped_bytes);
    counters["peak_heap"] = static_cast<double>(peak_heap_bytes);
    counters["allocations"] = static_cast<double>(allocations);
  }
};

// Measures growth, on all threads, since it was made. Meters may overlap. They
// slow allocation, so time nothing while one lives.
class HeapMeter {
 public:
  HeapMeter();
  ~HeapMeter();

  // Fails if another allocator, such as a sanitizer's, has displaced tcmalloc.
  absl::StatusOr<HeapFigures> Read() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// What was measured: a name of your choice, and the files that it read.
struct HeapScope {
  std::string name;
  std::vector<std::string> inputs = {};
};

// One line of a baseline file, with its newline.
absl::StatusOr<std::string> BaselineLine(const HeapScope& scope,
                                         const HeapFigures& figures);

// Fails if retained bytes, peak bytes or allocations are over
// `tolerance_percent` above those in the file `baseline`, or if that has no
// such figures for this scope with these inputs.
absl::Status CheckHeap(const HeapScope& scope, const HeapFigures& figures,
                       const std::string& baseline,
                       double tolerance_percent = 2);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_HEAP_METER_H_
