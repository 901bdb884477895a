// Graph algorithms under many layers of adaptors.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/graph/topological_sort.hpp>

#include "part.h"

template <class Edges, class Direction, class Weight>
uint64_t Walk(Random& random) {
  using namespace boost;
  const size_t size = 5 + random() % 80;
  adjacency_list<Edges, vecS, Direction, no_property,
                 property<edge_weight_t, Weight>>
      graph(size);
  for (int n = random() % (4 * size); n > 0; --n) {
    const size_t from = random() % size, to = random() % size;
    add_edge(from, to, Weight(random() % 50), graph);
  }
  std::vector<Weight> distance(size);
  std::vector<size_t> order(size);
  switch (random() % 3) {
    case 0:
      dijkstra_shortest_paths(graph, 0, distance_map(distance.data()));
      return distance.back() > 9;
    case 1:
      return strong_components(graph, order.data());
  }
  topological_sort(graph, order.begin());
  return order[0];
}
static Register cases{Walk<boost::vecS, boost::directedS, int>,
                      Walk<boost::setS, boost::bidirectionalS, double>,
                      Walk<boost::listS, boost::directedS, float>};
