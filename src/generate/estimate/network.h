#ifndef SLIMPROF_GENERATE_ESTIMATE_NETWORK_H_
#define SLIMPROF_GENERATE_ESTIMATE_NETWORK_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace slimprof::internal::generate {

// Solves the linear equations of a network of resistors, whose node 0 is the
// ground, many times over.
//
// Nodes are eliminated, those with the fewest neighbours first. That is exact
// and takes linear time for the control flow of ordinary code. Where the nodes
// come to have many neighbours, as in a generated state machine, it is rough,
// and a limited number of conjugate gradients refine it.
class Network {
 public:
  using Link = std::pair<uint32_t, uint32_t>;

  Network(size_t nodes, std::span<const Link> links);

  // The potentials of the nodes, from the conductance of each link and the
  // current that is fed into each node.
  std::vector<double> Solve(std::span<const double> conductances,
                            std::vector<double> currents) const;

 private:
  // All the links between two nodes make one wire.
  struct Neighbour {
    uint32_t node;
    uint32_t wire;
  };
  struct Elimination {
    uint32_t node;
    std::vector<Neighbour> neighbours = {};
    // The wire between each two of those, unless they are too many.
    std::vector<uint32_t> shortcuts = {};
  };
  // What the eliminations leave of the conductances.
  struct Factors {
    std::vector<double> wires;
    std::vector<double> totals;  // By node.
  };

  Factors Eliminate(std::span<const double> conductances) const;
  std::vector<double> Substitute(const Factors& factors,
                                 std::vector<double> currents) const;
  // What must be fed into each node to keep it at its potential.
  std::vector<double> CurrentsAt(std::span<const double> conductances,
                                 std::span<const double> potentials) const;

  size_t nodes_;
  std::vector<Link> links_;
  std::vector<uint32_t> wire_of_link_;
  size_t wires_ = 0;
  std::vector<Elimination> order_;
  bool is_exact_ = true;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_NETWORK_H_
