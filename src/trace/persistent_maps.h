#ifndef SLIMPROF_TRACE_PERSISTENT_MAPS_H_
#define SLIMPROF_TRACE_PERSISTENT_MAPS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"

namespace slimprof::internal::trace {

// Maps from addresses to numbers, each made from an earlier map that stays as
// it was. They are treaps that share their nodes, so a fork copies nothing, and
// a search takes no longer in a process with many ancestors.
class PersistentMaps {
 public:
  // In map 0, every address has the value 0.
  using MapId = uint32_t;

  // Consecutive addresses that have one value.
  struct Run {
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;
    uint32_t value = 0;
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

  // A new map: `map` with `runs` written over it in turn. No run is empty.
  MapId With(MapId map, const auto& runs) {
    shared_nodes_ = nodes_.size();
    for (const Run& run : runs) {
      const MapId first = Add({run.begin, run.value});
      const MapId next = Add({run.end, Find(map, run.end).value});
      const auto [rest, above] = Split(map, run.end);
      const MapId below = run.begin == 0 ? 0 : Split(rest, run.begin - 1).first;
      map = Join(Join(below, Join(first, next)), above);
    }
    return map;
  }

 private:
  // A node's value holds from `begin` up to the next node in order.
  struct Node {
    uint64_t begin;
    uint32_t value;
    MapId left = 0;
    MapId right = 0;
  };

  const Node& At(MapId map) const { return nodes_[map - 1]; }
  size_t Priority(MapId map) const {
    return absl::Hash<std::pair<uint64_t, uint64_t>>()(
        {At(map).begin, At(map).begin});
  }

  MapId Add(Node node) {
    nodes_.push_back(node);
    return static_cast<MapId>(nodes_.size());
  }
  MapId WithChild(MapId map, MapId Node::* side, MapId child) {
    if (At(map).*side == child) return map;
    if (map <= shared_nodes_) map = Add(At(map));
    nodes_[map - 1].*side = child;
    return map;
  }

  // The nodes that begin at or before `address`, and the others.
  std::pair<MapId, MapId> Split(MapId map, uint64_t address) {
    if (map == 0) return {};
    if (At(map).begin <= address) {
      const auto [low, high] = Split(At(map).right, address);
      return {WithChild(map, &Node::right, low), high};
    }
    const auto [low, high] = Split(At(map).left, address);
    return {low, WithChild(map, &Node::left, high)};
  }
  MapId Join(MapId low, MapId high) {
    if (low == 0) return high;
    if (high == 0) return low;
    return Priority(low) > Priority(high)
               ? WithChild(low, &Node::right, Join(At(low).right, high))
               : WithChild(high, &Node::left, Join(low, At(high).left));
  }

  std::vector<Node> nodes_;
  // The nodes from before the current With() belong to finished maps, and are
  // copied. Later ones are changed in place.
  size_t shared_nodes_ = 0;
};

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_PERSISTENT_MAPS_H_
