#ifndef SLIMPROF_TRACE_PERF_SAMPLE_H_
#define SLIMPROF_TRACE_PERF_SAMPLE_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "trace/perf_header.h"
#include "trace/trace.h"

namespace slimprof::internal::trace {

// The event that a PERF_RECORD_SAMPLE belongs to, or null.
const PerfEvent* EventOfSample(std::string_view record,
                               const PerfHeader& header);

// The time in the sample_id that ends any other record, or 0 if it has none.
uint64_t TimeOfRecord(std::string_view record, const PerfHeader& header);

// Reads a whole PERF_RECORD_SAMPLE of `event` into `sample`, which then refers
// to the two vectors. False if it is too short for its fields.
bool ParseSample(std::string_view record, const PerfEvent& event,
                 std::vector<uint64_t>& stack, std::vector<Branch>& branches,
                 Sample& sample);

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_PERF_SAMPLE_H_
