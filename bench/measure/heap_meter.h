// What a process holds, as tcmalloc and the kernel tell it. Nothing here asks
// the code under test.
#ifndef SLIMPROF_BENCH_MEASURE_HEAP_METER_H_
#define SLIMPROF_BENCH_MEASURE_HEAP_METER_H_

#include <cstdint>
#include <span>
#include <string>

namespace slimprof::bench {

// Bytes are those of tcmalloc's size classes, plus anonymous mappings.
struct HeapFigures {
  int64_t bytes = 0;
  int64_t peak_bytes = 0;
  uint64_t allocations = 0;
};

// Measures growth, on all threads, since it was made. It slows allocation, so
// time nothing while it lives. Only one may exist at a time.
class HeapMeter {
 public:
  HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;
  ~HeapMeter();

  HeapFigures Read() const;

 private:
  int64_t bytes_at_start_;
};

// How much of these files is mapped now, whether resident or not.
uint64_t MappedBytes(std::span<const std::string> paths);

uint64_t PeakRssBytes();

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_HEAP_METER_H_
