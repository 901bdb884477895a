// Internal: no part of the API, and free to change.
//
// The node of a backend that is made of maps. The key of each map that it holds
// is a location's Ordinal().
#ifndef SLIMPROF_INTERNAL_MAP_NODE_H_
#define SLIMPROF_INTERNAL_MAP_NODE_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "slimprof/internal/inlinee_group.h"
#include "slimprof/internal/named_counts.h"
#include "slimprof/internal/node_store.h"
#include "slimprof/internal/role_map.h"

namespace slimprof::internal {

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

template <typename Containers>
struct MapNode : NodeInfo {
  template <typename V>
  using RecordMap = ByLocation<typename Containers::template Records<V>>;
  template <typename T>
  using Named = Padded<T, Containers::kNamePadding>;

  using TargetMap = Containers::template CallTargets<Named<uint64_t>>;
  static constexpr bool kTargetsInRecord = !std::is_same_v<TargetMap, BuiltIn>;
  using Targets = std::conditional_t<std::is_same_v<TargetMap, ListInRecord>,
                                     CountList, CountsInMap<TargetMap>>;

  using CalleeMap =
      Containers::template Callees<Named<std::unique_ptr<MapNode>>>;
  using Group =
      std::conditional_t<std::is_same_v<CalleeMap, BuiltIn>,
                         InlineeGroup<MapNode>, InlineeMap<MapNode, CalleeMap>>;
  using CallSiteMap =
      ByLocation<typename Containers::template CallSites<Group>>;

  struct Samples {
    uint64_t count = 0;
    [[no_unique_address]] std::conditional_t<kTargetsInRecord, Targets,
                                             Padding<0>> targets;
  };
  // What few nodes have.
  struct Rare {
    RecordMap<CountList> targets;
    RecordMap<CountList> vtables;

    RecordMap<CountList>& Of(CountKind kind) {
      return kind == CountKind::kCallTarget ? targets : vtables;
    }
  };

  // Returns `edit(counts)` for the counts of a location, which it gets or
  // creates. Inlined, so that a heap profile names the caller.
  template <typename Edit>
  [[gnu::always_inline]] decltype(auto) EditCounts(CountKind kind,
                                                   LineLocation where,
                                                   Edit edit) {
    if constexpr (kTargetsInRecord) {
      if (kind == CountKind::kCallTarget)
        return edit(records[Ordinal(where)].targets);
    }
    if (rare == nullptr) rare = std::make_unique<Rare>();
    return edit(rare->Of(kind)[Ordinal(where)]);
  }

  // As VisitInOrder. A location's counts may be none.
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
    CountMap(records, kRecordsRole, counter);
    CountMap(inlinees, kCallSitesRole, counter);
    if (rare != nullptr) {
      counter.Add(kCallTargetsRole, sizeof(Rare), sizeof(Rare));
      CountMap(rare->targets, kCallTargetsRole, counter);
      CountMap(rare->vtables, kCallTargetsRole, counter);
    }
    for (const CountKind kind : {CountKind::kCallTarget, CountKind::kVtable}) {
      VisitCounts(kind, nullptr, [&](LineLocation, const auto& counts) {
        counts.CountMemory(counter);
      });
    }
    inlinees.ForEach([&](uint64_t, const Group& group) {
      group.CountMemory(counter);
      group.ForEach([&](const MapNode* inlinee) {
        counter.Add(kNodesRole, sizeof(MapNode), sizeof(MapNode));
        inlinee->CountMemory(counter);
      });
    });
  }

  RecordMap<Samples> records;
  CallSiteMap inlinees;  // No group is empty.
  std::unique_ptr<Rare> rare;
  [[no_unique_address]] Padding<Containers::kNodePadding> padding;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_MAP_NODE_H_
