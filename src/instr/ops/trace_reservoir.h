#ifndef SLIMPROF_INSTR_OPS_TRACE_RESERVOIR_H_
#define SLIMPROF_INSTR_OPS_TRACE_RESERVOIR_H_

#include <cstdint>
#include <vector>

#include "instr/store/records.h"

namespace slimprof::internal::instr {

// A reservoir that keeps a uniform sample of the temporal traces of all runs.
// Each run draws a random lot, and the lowest lots are kept. A stored sample
// stands for all the runs that it has seen, so its traces get the lowest of
// that many lots.
class TraceReservoir {
 public:
  // With `keep_first`, the first traces are kept in place of a sample.
  TraceReservoir(uint64_t capacity, bool keep_first)
      : capacity_(capacity), keep_first_(keep_first) {}

  // `traces` are a sample of `seen` runs. The same calls give the same result.
  void Add(std::vector<Trace> traces, uint64_t seen);
  // Gives `properties` the traces, in the order in which they came.
  void MoveTo(Properties& properties);

 private:
  struct Drawn {
    double lot;
    uint64_t arrival;
    Trace trace;
  };

  uint64_t capacity_;
  bool keep_first_;
  uint64_t seen_ = 0;
  uint64_t arrivals_ = 0;
  std::vector<Drawn> kept_;  // A heap, with the highest lot on top.
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_TRACE_RESERVOIR_H_
