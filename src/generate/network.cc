#include "generate/network.h"

#include <algorithm>
#include <functional>
#include <queue>

#include "base/hash_table.h"

namespace slimprof::internal::generate {
namespace {

constexpr size_t kMostNeighbours = 24;
constexpr uint32_t kNoWire = 0xffffffff;

}  // namespace

Network::Network(size_t nodes, std::span<const Link> links)
    : links_(links.begin(), links.end()) {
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
    for (size_t i = 0; left.size() <= kMostNeighbours && i < left.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        step.shortcuts.push_back(wire_between(left[i].node, left[j].node));
    }
    for (const Neighbour other : left)
      queue.emplace(--degrees[other.node], other.node);
  }
  wires_ = wires.size();
}

std::vector<double> Network::Solve(std::span<const double> conductances,
                                   std::vector<double> currents) const {
  std::vector<double> wires(wires_);
  std::vector<double> to_ground(currents.size());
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
  std::vector<double> totals(currents.size());
  for (const auto& [node, neighbours, shortcuts] : order_) {
    double& total = totals[node] = to_ground[node];
    for (const Neighbour other : neighbours) total += wires[other.wire];
    auto shortcut = shortcuts.begin();
    for (size_t i = 0; i < neighbours.size(); ++i) {
      const auto [other, wire] = neighbours[i];
      const double share = wires[wire] / total;
      currents[other] += share * currents[node];
      const bool is_exact = neighbours.size() <= kMostNeighbours;
      to_ground[other] +=
          share * (is_exact ? to_ground[node] : total - wires[wire]);
      for (size_t j = 0; is_exact && j < i; ++j)
        wires[*shortcut++] += share * wires[neighbours[j].wire];
    }
  }
  std::vector<double> potentials(currents.size());
  for (size_t i = order_.size(); i-- > 0;) {
    const uint32_t node = order_[i].node;
    double sum = currents[node];
    for (const auto [other, wire] : order_[i].neighbours)
      sum += wires[wire] * potentials[other];
    if (totals[node] > 0) potentials[node] = sum / totals[node];
  }
  return potentials;
}

}  // namespace slimprof::internal::generate
