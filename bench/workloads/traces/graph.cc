// Loops under many layers of inlined adaptors.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/kruskal_min_spanning_tree.hpp>
#include <boost/graph/strong_components.hpp>

#include "job.h"

template <class Edges, class Direction, class Weight>
static uint64_t Explore(Random& random) {
  using namespace boost;
  using Graph = adjacency_list<Edges, vecS, Direction, no_property,
                               property<edge_weight_t, Weight>>;
  const size_t size = 10 + random() % 120;
  Graph graph(size);
  for (int n = size + random() % (3 * size); n > 0; --n) {
    const size_t from = random() % size, to = random() % size;
    add_edge(from, to, Weight(random() % 50), graph);
  }
  std::vector<Weight> distance(size);
  for (int n = 0; n < 3; ++n)
    dijkstra_shortest_paths(graph, random() % size,
                            distance_map(distance.data()));
  std::vector<size_t> component(size);
  if constexpr (std::is_same_v<Direction, undirectedS>) {
    std::vector<typename Graph::edge_descriptor> tree;
    kruskal_minimum_spanning_tree(graph, std::back_inserter(tree));
    return tree.size() + connected_components(graph, component.data());
  } else {
    return strong_components(graph, component.data()) + (distance.back() > 9);
  }
}

static AddJobs jobs{Explore<boost::vecS, boost::directedS, int>,
                    Explore<boost::setS, boost::bidirectionalS, double>,
                    Explore<boost::listS, boost::undirectedS, float>};
