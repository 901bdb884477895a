#ifndef SLIMPROF_INSTR_STORE_SUMMARY_H_
#define SLIMPROF_INSTR_STORE_SUMMARY_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/histogram.h"
#include "instr/store/records.h"
#include "slimprof/summary.h"

namespace slimprof::internal::instr {

// Gathers the summary of some records. Pseudo counts are left out.
class Summariser {
 public:
  void Add(std::span<const uint64_t> counters) {
    if (counters[0] > kCounterCap) return;
    ++functions_;
    max_first_ = std::max(max_first_, counters[0]);
    for (const uint64_t count : counters) histogram_.Add(count);
    for (const uint64_t count : counters.subspan(1))
      max_internal_ = std::max(max_internal_, count);
  }

  Summary Finish(const SummaryOptions& options = {}) const {
    Summary summary = histogram_.Summarise(options);
    summary.num_functions = functions_;
    summary.max_function_count = max_first_;
    return summary;
  }
  // The largest counter that is not a record's first.
  uint64_t max_internal() const { return max_internal_; }

 private:
  Histogram histogram_;
  uint64_t functions_ = 0;
  uint64_t max_first_ = 0;
  uint64_t max_internal_ = 0;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_STORE_SUMMARY_H_
