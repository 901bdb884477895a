#include "generate/estimate/network.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

#include "base/hash_table.h"

namespace slimprof::internal::generate {
namespace {

constexpr size_t kMostNeighbours = 12;
constexpr uint32_t kNoWire = 0xffffffff;
constexpr int kMostRefinements = 40;
// Refining stops at this share of the error's first energy.
constexpr double kErrorLeft = 1e-6;

double Dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Network::Network(size_t nodes, std::span<const Link> links)
    : nodes_(nodes), links_(links.begin(), links.end()) {
  HashMap<uint64_t, uint32_t> wires;
  std::vector<std::vector<Neighbour>> neighbours(nodes);
  std::vector<uint32_t> degrees(nodes);
  const auto wire_between = [&](uint32_t a, uint32_t b) {
    const auto [wire, is_new] =
        wires.try_emplace(uint64_t{std::min(a, b)} << 32U | std::max(a, b),
                          static_cast<uint32_t>(wires.size()));
    if (is_new) {
      neighbours[a].push_back({b, wire->second});
      neighbours[b].push_back({a, wire->second});
      ++degrees[a];
      ++degrees[b];
    }
    return wire->second;
  };
  for (const auto& [a, b] : links)
    wire_of_link_.push_back(a == 0 || b == 0 || a == b ? kNoWire
                                                       : wire_between(a, b));

  using Candidate = std::pair<uint32_t, uint32_t>;  // Its degree, and a node.
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  for (uint32_t node = 1; node < nodes; ++node)
    queue.emplace(degrees[node], node);
  std::vector<bool> is_gone(nodes);
  while (!queue.empty()) {
    const auto [degree, node] = queue.top();
    queue.pop();
    if (is_gone[node] || degree != degrees[node]) continue;
    is_gone[node] = true;
    Elimination& step =
        order_.emplace_back(Elimination{node, std::move(neighbours[node])});
    std::vector<Neighbour>& left = step.neighbours;
    std::erase_if(left, [&](Neighbour other) { return is_gone[other.node]; });
    is_exact_ &= left.size() <= kMostNeighbours;
    for (size_t i = 0; left.size() <= kMostNeighbours && i < left.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        step.shortcuts.push_back(wire_between(left[i].node, left[j].node));
    }
    for (const Neighbour other : left)
      queue.emplace(--degrees[other.node], other.node);
  }
  wires_ = wires.size();
}

Network::Factors Network::Eliminate(
    std::span<const double> conductances) const {
  std::vector<double> wires(wires_);
  std::vector<double> to_ground(nodes_);
  for (size_t i = 0; i < links_.size(); ++i) {
    const auto [a, b] = links_[i];
    if (wire_of_link_[i] != kNoWire) {
      wires[wire_of_link_[i]] += conductances[i];
    } else if (a != b) {
      to_ground[std::max(a, b)] += conductances[i];
    }
  }
  // Conductances are only added and multiplied, so that small ones keep their
  // digits beside large ones.
  std::vector<double> totals(nodes_);
  for (const auto& [node, neighbours, shortcuts] : order_) {
    double& total = totals[node] = to_ground[node];
    for (const Neighbour other : neighbours) total += wires[other.wire];
    auto shortcut = shortcuts.begin();
    for (size_t i = 0; i < neighbours.size(); ++i) {
      const auto [other, wire] = neighbours[i];
      const double share = wires[wire] / total;
      const bool is_exact = neighbours.size() <= kMostNeighbours;
      to_ground[other] +=
          share * (is_exact ? to_ground[node] : total - wires[wire]);
      for (size_t j = 0; is_exact && j < i; ++j)
        wires[*shortcut++] += share * wires[neighbours[j].wire];
    }
  }
  return {std::move(wires), std::move(totals)};
}

std::vector<double> Network::Substitute(const Factors& factors,
                                        std::vector<double> currents) const {
  const auto& [wires, totals] = factors;
  for (const Elimination& step : order_) {
    const double potential = currents[step.node] / totals[step.node];
    for (const auto [other, wire] : step.neighbours)
      currents[other] += wires[wire] * potential;
  }
  std::vector<double> potentials(nodes_);
  for (size_t i = order_.size(); i-- > 0;) {
    const uint32_t node = order_[i].node;
    double sum = currents[node];
    for (const auto [other, wire] : order_[i].neighbours)
      sum += wires[wire] * potentials[other];
    if (totals[node] > 0) potentials[node] = sum / totals[node];
  }
  return potentials;
}

std::vector<double> Network::CurrentsAt(
    std::span<const double> conductances,
    std::span<const double> potentials) const {
  std::vector<double> currents(nodes_);
  for (size_t i = 0; i < links_.size(); ++i) {
    const auto [a, b] = links_[i];
    const double current = conductances[i] * (potentials[a] - potentials[b]);
    currents[a] += current;
    currents[b] -= current;
  }
  return currents;
}

std::vector<double> Network::Solve(std::span<const double> conductances,
                                   std::vector<double> currents) const {
  const Factors factors = Eliminate(conductances);
  if (is_exact_) return Substitute(factors, std::move(currents));
  // `currents` keeps what `potentials` does not yet explain.
  std::vector<double> potentials(nodes_);
  std::vector<double> direction = Substitute(factors, currents);
  double error = Dot(currents, direction);
  const double goal = kErrorLeft * error;
  for (int step = 0; step < kMostRefinements && error > goal; ++step) {
    const std::vector<double> drawn = CurrentsAt(conductances, direction);
    const double length = error / Dot(direction, drawn);
    for (size_t node = 0; node < nodes_; ++node) {
      potentials[node] += length * direction[node];
      currents[node] -= length * drawn[node];
    }
    const std::vector<double> rough = Substitute(factors, currents);
    const double before = std::exchange(error, Dot(currents, rough));
    for (size_t node = 0; node < nodes_; ++node)
      direction[node] = rough[node] + (error / before * direction[node]);
  }
  return potentials;
}

}  // namespace slimprof::internal::generate
