// The parts of the report that set the backends' memory side by side.
#ifndef SLIMPROF_BENCH_REPORT_MEMORY_SECTIONS_H_
#define SLIMPROF_BENCH_REPORT_MEMORY_SECTIONS_H_

#include <span>

#include "report/html.h"
#include "report/purposes.h"

namespace slimprof::bench {

// Each needs at least one footprint.

// Which backend is smallest, and a chart of the totals.
void PutTotals(std::span<const Footprint> footprints, const Legend& legend,
               Html& html);
// What each backend saves against one that the reader chooses.
void AddSavings(std::span<const Footprint> footprints, const Legend& legend,
                Html& html);
void AddPurposes(std::span<const Footprint> footprints, const Legend& legend,
                 Html& html);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_MEMORY_SECTIONS_H_
