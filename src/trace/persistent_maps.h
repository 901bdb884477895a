#ifndef SLIMPROF_TRACE_PERSISTENT_MAPS_H_
#define SLIMPROF_TRACE_PERSISTENT_MAPS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"

namespace slimprof::internal::trace {

// Maps from addresses to values, each made from an earlier one that stays as it
// was. They are treaps that share their nodes, so a fork copies nothing, and a
// search takes no longer in a process with many ancestors.
template <typename Value>
class InheritedMaps {
 public:
  // In the map 0, every address has Value().
  using MapId = uint32_t;

  // Addresses that have one value.
  struct Run {
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;
    Value value = {};
  };

  Run Find(MapId map, uint64_t address) const {
    Run run;
    while (map != 0) {
      const Node& node = At(map);
      if (address < node.begin) {
        run.end = node.begin;
        map = node.left;
      } else {
        run.begin = node.begin;
        run.value = node.value;
        map = node.right;
      }
    }
    return run;
  }

  // `map`, but with `run`, which is not empty.
  MapId With(MapId map, const Run& run) {
    const MapId first = Add({run.begin, run.value});
    const MapId next = Add({run.end, Find(map, run.end).value});
    return Join(Join(Below(map, run.begin), Join(first, next)),
                Above(map, run.end));
  }

 private:
  // Its value holds up to the next node in order.
  struct Node {
    uint64_t begin;
    Value value;
    MapId left = 0;
    MapId right = 0;
  };

  const Node& At(MapId map) const { return nodes_[map - 1]; }
  size_t Priority(MapId map) const {
    return absl::Hash<std::pair<uint64_t, uint64_t>>()(
        {At(map).begin, At(map).begin});
  }

  MapId Add(const Node& node) {
    nodes_.push_back(node);
    return static_cast<MapId>(nodes_.size());
  }
  MapId WithChild(MapId map, MapId Node::* side, MapId child) {
    Node node = At(map);
    return std::exchange(node.*side, child) == child ? map : Add(node);
  }

  MapId Below(MapId map, uint64_t address) {
    if (map == 0) return 0;
    if (At(map).begin >= address) return Below(At(map).left, address);
    return WithChild(map, &Node::right, Below(At(map).right, address));
  }
  MapId Above(MapId map, uint64_t address) {
    if (map == 0) return 0;
    if (At(map).begin <= address) return Above(At(map).right, address);
    return WithChild(map, &Node::left, Above(At(map).left, address));
  }
  MapId Join(MapId low, MapId high) {
    if (low == 0) return high;
    if (high == 0) return low;
    return Priority(low) > Priority(high)
               ? WithChild(low, &Node::right, Join(At(low).right, high))
               : WithChild(high, &Node::left, Join(low, At(high).left));
  }

  std::vector<Node> nodes_;
};

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_PERSISTENT_MAPS_H_
