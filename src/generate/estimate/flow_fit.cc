// An arc's samples are taken to have a Poisson distribution about its cost
// times its flow x. The fit minimises the sum of
//
//   weight * (cost * x - samples * log x),
//
// where the weight falls as the samples outgrow the trust. Without the weight,
// one load that misses the cache would outvote all the blocks around it.
//
// The logarithm keeps every flow above 0, so this is the barrier problem of an
// interior-point method, and is solved as that is: by Newton's steps on x and
// on the price z = weight * samples / x. Each step solves one Network.
//
// A minimum-cost flow, which LLVM's profi uses, is not near linear, and gives
// all of a count to one of two paths where the samples favour neither.

#include "generate/estimate/flow_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "generate/estimate/network.h"

namespace slimprof::internal::generate {
namespace {

constexpr int kMostSteps = 60;
constexpr double kPrecision = 1e-3;
// A step may shrink a flow or a price by at most this factor.
constexpr double kStride = 4;

// An arc has too many samples more often than too few, since an instruction can
// be very slow but not very fast. So those that it has lower its weight more
// than those that it should have. One with far too many waits for memory, and
// counts the less the longer it waits.
double WeightOf(const Arc& arc, double flow) {
  constexpr double kSlowest = 16;
  constexpr double kChance = 5;  // Samples that mean nothing.
  const double expected = arc.cost * flow;
  return std::min(1.0, kSlowest * (expected + kChance) / arc.samples) *
         arc.trust / (arc.trust + (0.8 * arc.samples) + (0.2 * expected));
}

}  // namespace

std::vector<double> FitFlow(size_t nodes, std::span<const Arc> arcs) {
  std::vector<Network::Link> links;
  std::vector<double> flows;
  std::vector<double> prices;
  for (const Arc& arc : arcs) {
    links.emplace_back(arc.from, arc.to);
    flows.push_back(arc.samples / arc.cost);
    prices.push_back(WeightOf(arc, flows.back()) * arc.cost);
  }
  const Network network(nodes, links);
  std::vector<double> potentials(nodes);
  std::vector<double> conductances(arcs.size());
  std::vector<double> wanted(arcs.size());
  for (int step = 0; step < kMostSteps; ++step) {
    std::vector<double> excess(nodes);
    for (size_t i = 0; i < arcs.size(); ++i) {
      const Arc& arc = arcs[i];
      const double weight = WeightOf(arc, flows[i]);
      const double price =
          (weight * arc.cost) + potentials[arc.to] - potentials[arc.from];
      conductances[i] = flows[i] / prices[i];
      wanted[i] = flows[i] +
                  (((weight * arc.samples) - (flows[i] * price)) / prices[i]);
      excess[arc.to] += wanted[i];
      excess[arc.from] -= wanted[i];
    }
    const std::vector<double> rise =
        network.Solve(conductances, std::move(excess));
    for (size_t node = 0; node < nodes; ++node) potentials[node] += rise[node];
    double change = 0;
    for (size_t i = 0; i < arcs.size(); ++i) {
      const Arc& arc = arcs[i];
      const double flow =
          wanted[i] + (conductances[i] * (rise[arc.from] - rise[arc.to]));
      const double price = (WeightOf(arc, flows[i]) * arc.cost) +
                           potentials[arc.to] - potentials[arc.from];
      change = std::max(change, std::abs((flow / flows[i]) - 1));
      flows[i] = std::max(flow, flows[i] / kStride);
      prices[i] = std::max(price, prices[i] / kStride);
    }
    if (change < kPrecision) break;
  }
  return flows;
}

}  // namespace slimprof::internal::generate
