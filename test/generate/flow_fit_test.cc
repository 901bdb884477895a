#include "generate/estimate/flow_fit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "generate/estimate/network.h"
#include "support/growth.h"

namespace slimprof::test {
namespace {

using internal::generate::Arc;
using internal::generate::FitFlow;
using internal::generate::Network;
using testing::DoubleNear;
using testing::Pointwise;

TEST(Network, SolvesABridge) {
  // At the potentials 0, 3, 2 and 1, these currents leave the nodes. Two of the
  // links are parallel, and one is a loop.
  const std::vector<Network::Link> links = {{1, 2}, {1, 3}, {2, 3}, {3, 2},
                                            {2, 0}, {0, 3}, {1, 1}};
  const std::vector<double> conductances = {1, 2, 1, 2, 4, 5, 9};
  EXPECT_THAT(
      Network(4, links).Solve(conductances, {0, 1 + 4, -1 + 3 + 8, -4 - 3 + 5}),
      Pointwise(DoubleNear(1e-12), {0, 3, 2, 1}));
}

TEST(FitFlow, KeepsSamplesThatAgree) {
  const std::vector<Arc> arcs = {{0, 1, 200, 2, 5},
                                 {1, 2, 90, 1, 5},
                                 {1, 2, 50, 5, 5},
                                 {2, 2, 3000, 3, 5},
                                 {2, 0, 100, 1, 5}};
  EXPECT_THAT(FitFlow(3, arcs),
              Pointwise(DoubleNear(0.2), {100, 90, 10, 1000, 100}));
}

TEST(FitFlow, PoolsTheSamplesOfAPathThatItTrusts) {
  const std::vector<Arc> arcs = {{0, 1, 10, 1, 1e9}, {1, 0, 70, 3, 1e9}};
  EXPECT_THAT(FitFlow(2, arcs), Pointwise(DoubleNear(0.05), {20, 20}));
}

TEST(FitFlow, OutvotesAnArcThatIsSlow) {
  // One turn of 16 takes the second arc, and there waits 800 times as long.
  const std::vector<Arc> arcs = {{0, 1, 4 * 160, 4, 12},
                                 {1, 2, 2 * 10 * 800, 2, 6},
                                 {1, 2, 3 * 150, 3, 9},
                                 {2, 0, 3 * 160, 3, 9}};
  const std::vector<double> flows = FitFlow(3, arcs);
  EXPECT_LT(flows[1], flows[2]);
  EXPECT_NEAR(flows[0], 160, 60);
}

// A ring, with a chord from each node that spans at most `reach` nodes.
std::vector<Arc> RandomArcs(uint32_t nodes, uint32_t reach, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<Arc> arcs;
  const auto add = [&](uint32_t from, uint64_t to) {
    const auto cost = static_cast<double>(1 + (random() % 9));
    arcs.push_back({from, static_cast<uint32_t>(to % nodes),
                    std::exp2(random() % 16) / 16, cost, 3 * cost});
  };
  for (uint32_t node = 0; node < nodes; ++node) {
    add(node, node + 1);
    add(node, node + nodes - reach + (random() % (2 * reach)));
  }
  return arcs;
}

TEST(FitFlow, AsMuchLeavesANodeAsEntersIt) {
  constexpr uint32_t kNodes = 40;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const std::vector<Arc> arcs = RandomArcs(kNodes, 6, seed);
    const std::vector<double> flows = FitFlow(kNodes, arcs);
    std::vector<double> in(kNodes);
    std::vector<double> out(kNodes);
    for (size_t i = 0; i < arcs.size(); ++i) {
      EXPECT_GT(flows[i], 0);
      in[arcs[i].to] += flows[i];
      out[arcs[i].from] += flows[i];
    }
    for (uint32_t node = 0; node < kNodes; ++node)
      EXPECT_NEAR(in[node] / out[node], 1, 0.01) << seed << " " << node;
  }
}

// Each state has two ways on, one of them to any state, and few have samples.
TEST(FitFlow, ALargeStateMachineKeepsTheSizeOfItsSamples) {
  constexpr uint32_t kStates = 2000;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Arc> arcs = {{0, 1, 0.1, 0.3, 0.3}};
  for (uint32_t state = 0; state < kStates; ++state) {
    const uint32_t start = (2 * state) + 1;
    const auto any = static_cast<uint32_t>(2 * (random() % kStates)) + 1;
    arcs.push_back({start, start + 1, state % 16 == 0 ? 1.25 : 0.25, 7, 21});
    for (const uint32_t to : {(start + 2) % (2 * kStates), any, 0U})
      arcs.push_back({start + 1, to, 0.1, 0.3, 0.3});
  }
  const std::vector<double> flows = FitFlow((2 * kStates) + 1, arcs);
  double samples = 0;
  double expected = 0;
  double leaving = 0;
  for (size_t i = 0; i < arcs.size(); ++i) {
    samples += arcs[i].samples;
    expected += arcs[i].cost * flows[i];
    if (arcs[i].to == 0) leaving += flows[i];
  }
  EXPECT_NEAR(expected / samples, 1, 0.2);
  EXPECT_NEAR(leaving / flows[0], 1, 0.01);
}

TEST(FitFlow, ATangleStaysFiniteAndTakesLinearTime) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    const auto nodes = static_cast<uint32_t>(100 * scale);
    const std::vector<Arc> arcs = RandomArcs(nodes, nodes / 2, 1);
    std::vector<double> flows;
    const CpuTime time = CpuTimeOf([&] { flows = FitFlow(nodes, arcs); });
    EXPECT_THAT(
        flows, testing::Each(testing::AllOf(testing::Gt(0), testing::Lt(1e6))));
    return time;
  }));
}

}  // namespace
}  // namespace slimprof::test
