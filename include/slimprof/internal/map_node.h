// Internal: no part of the API, and free to change.
//
// The node of a backend that is made of a map type. The key of each map is a
// location's Ordinal().
#ifndef SLIMPROF_INTERNAL_MAP_NODE_H_
#define SLIMPROF_INTERNAL_MAP_NODE_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "slimprof/internal/inlinee_group.h"
#include "slimprof/internal/node_store.h"

namespace slimprof::internal {

// The call targets or vtable counts of one location, by name id.
using CountList = std::vector<std::pair<NameId, uint64_t>>;

// Calls `visit(location, value)` by location, or just for `only`.
template <typename Map, typename Visit>
void VisitInOrder(const Map& map, const LineLocation* only, Visit visit) {
  if (only != nullptr) {
    if (const auto* value = map.Find(Ordinal(*only))) visit(*only, *value);
  } else if (Map::kSorted || map.size() <= 1) {
    map.ForEach([&](uint64_t key, const auto& value) {
      visit(LocationOf(key), value);
    });
  } else {
    absl::InlinedVector<std::pair<uint64_t, decltype(map.Find(0))>, 8> entries;
    map.ForEach([&](uint64_t key, const auto& value) {
      entries.emplace_back(key, &value);
    });
    std::sort(entries.begin(), entries.end());
    for (const auto& [key, value] : entries) visit(LocationOf(key), *value);
  }
}

// `Instance` is any Map<V>. Without it, GCC would miss that a map in an unnamed
// namespace makes this local to its file.
template <template <typename> class Map, bool kTargetsInRecord,
          typename Instance>
struct MapNode : NodeInfo {
  struct NoTargets {};

  struct Samples {
    uint64_t count = 0;
    [[no_unique_address]] std::conditional_t<kTargetsInRecord, CountList,
                                             NoTargets> targets;
  };
  // What few nodes have.
  struct Rare {
    Map<CountList> targets;
    Map<CountList> vtables;

    Map<CountList>& Of(CountKind kind) {
      return kind == CountKind::kCallTarget ? targets : vtables;
    }
  };

  // Gets or creates.
  CountList& Counts(CountKind kind, LineLocation where) {
    if constexpr (kTargetsInRecord) {
      if (kind == CountKind::kCallTarget)
        return records[Ordinal(where)].targets;
    }
    if (rare == nullptr) rare = std::make_unique<Rare>();
    return rare->Of(kind)[Ordinal(where)];
  }

  // As VisitInOrder. A list may be empty.
  template <typename Visit>
  void VisitCounts(CountKind kind, const LineLocation* only,
                   Visit visit) const {
    if constexpr (kTargetsInRecord) {
      if (kind == CountKind::kCallTarget) {
        VisitInOrder(records, only, [&](LineLocation where, const Samples& at) {
          visit(where, at.targets);
        });
        return;
      }
    }
    if (rare != nullptr) VisitInOrder(rare->Of(kind), only, visit);
  }

  // All but the node itself.
  void CountMemory(UsageCounter& counter) const {
    const auto count_map = [&](auto purpose, const auto& map) {
      const size_t used =
          map.size() * (sizeof(uint64_t) + sizeof(*map.Find(0)));
      if constexpr (requires { map.AllocatedBytes(); }) {
        counter.Add(purpose, used, map.AllocatedBytes());
      } else {
        counter.AddUsed(purpose, used);
      }
    };
    count_map(&MemoryUsage::records, records);
    count_map(&MemoryUsage::index, inlinees);
    if (rare != nullptr) {
      counter.Add(&MemoryUsage::records, sizeof(Rare), sizeof(Rare));
      count_map(&MemoryUsage::records, rare->targets);
      count_map(&MemoryUsage::records, rare->vtables);
    }
    for (const CountKind kind : {CountKind::kCallTarget, CountKind::kVtable}) {
      VisitCounts(kind, nullptr, [&](LineLocation, const CountList& list) {
        counter.Add(&MemoryUsage::records, list.size() * sizeof(list[0]),
                    list.capacity() * sizeof(list[0]));
      });
    }
    inlinees.ForEach([&](uint64_t, const InlineeGroup<MapNode>& group) {
      group.CountMemory(counter);
      for (const MapNode* inlinee : group.nodes()) {
        counter.Add(&MemoryUsage::nodes, sizeof(MapNode), sizeof(MapNode));
        inlinee->CountMemory(counter);
      }
    });
  }

  Map<Samples> records;
  Map<InlineeGroup<MapNode>> inlinees;  // No group is empty.
  std::unique_ptr<Rare> rare;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_MAP_NODE_H_
