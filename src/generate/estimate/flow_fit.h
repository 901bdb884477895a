#ifndef SLIMPROF_GENERATE_ESTIMATE_FLOW_FIT_H_
#define SLIMPROF_GENERATE_ESTIMATE_FLOW_FIT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace slimprof::internal::generate {

// What is known of the flow from one node to another. Its samples, cost and
// trust are above 0.
struct Arc {
  uint32_t from;
  uint32_t to;
  double samples;
  double cost;  // The samples that a flow of 1 is expected to get.
  // The cost is a guess, so many samples tell no more than about this number.
  double trust;
};

// The likeliest flow of each arc, such that as much leaves a node as enters it.
// Every arc must lie on a cycle. The time is near linear.
std::vector<double> FitFlow(size_t nodes, std::span<const Arc> arcs);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_FLOW_FIT_H_
