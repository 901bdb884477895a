// The report's section on allocation sites.
#ifndef SLIMPROF_BENCH_REPORT_FLAME_GRAPHS_H_
#define SLIMPROF_BENCH_REPORT_FLAME_GRAPHS_H_

#include <span>

#include "report/html.h"
#include "report/purposes.h"

namespace slimprof::bench {

// Two flame graphs and a table for each backend, and the controls that
// report.js brings to life.
void AddFlameGraphs(std::span<const Footprint> footprints, const Legend& legend,
                    Html& html);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_FLAME_GRAPHS_H_
