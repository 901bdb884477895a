// Internal: no part of the API, and free to change.
//
// What stands between a user's map and the role that it plays.
#ifndef SLIMPROF_INTERNAL_ROLE_MAP_H_
#define SLIMPROF_INTERNAL_ROLE_MAP_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "slimprof/internal/node_store.h"
#include "slimprof/internal/sorted_vector.h"

namespace slimprof::internal {

// In place of a map: the library's own container for the role.
struct BuiltIn {};
// In place of a map of call targets: a CountList in every record.
struct ListInRecord {};

template <size_t kBytes>
struct Padding {
  std::array<char, kBytes> unused = {};
};
template <>
struct Padding<0> {};

template <typename T, size_t kBytes>
struct Padded {
  T value = T();
  [[no_unique_address]] Padding<kBytes> padding = {};
};

template <typename Map>
using ValueOf = std::remove_reference_t<decltype(std::declval<Map&>()[0])>;

template <typename Map>
void ReserveIn(Map& map, size_t size) {
  if constexpr (requires { map.Reserve(size); }) map.Reserve(size);
}

// The map is not empty.
template <typename Map>
uint64_t FirstKeyOf(const Map& map) {
  if constexpr (requires { map.FirstKey(); }) {
    return map.FirstKey();
  } else {
    uint64_t first = ~uint64_t{0};
    map.ForEach([&](uint64_t key, auto&) { first = std::min(first, key); });
    return first;
  }
}

// Counts the heap of the map, and not that of its values.
template <typename Map>
void CountMap(const Map& map, Role role, UsageCounter& counter) {
  const size_t used = map.size() * (sizeof(uint64_t) + sizeof(ValueOf<Map>));
  if constexpr (requires { map.EntryBytes(); }) {
    counter.AddEach(role, map.size(), map.EntryBytes());
    if constexpr (requires { map.AllocatedBytes(); })
      counter.Add(role, map.AllocatedBytes(), map.AllocatedBytes());
  } else if constexpr (requires { map.AllocatedBytes(); }) {
    counter.Add(role, used, map.AllocatedBytes());
  } else {
    counter.AddUsed(role, used);
  }
}

// Hides the keys that `Map` reserves: key n is stored as the nth number that is
// not reserved, which keeps the order. That leaves the greatest few keys
// without a number. No id is so great, but a location may be, so `kAnyKey`
// gives them a list of their own.
template <typename Map, bool kAnyKey>
class SkipReservedKeys {
  using V = ValueOf<Map>;

 public:
  static constexpr bool kSorted = Map::kSorted;

  size_t size() const {
    return map_.size() + (greatest() == nullptr ? 0 : greatest()->size());
  }
  uint64_t FirstKey() const {
    return map_.size() == 0 && greatest() != nullptr ? greatest()->FirstKey()
                                                     : Decode(FirstKeyOf(map_));
  }

  const V* Find(uint64_t key) const {
    if (Fits(key)) return map_.Find(Encode(key));
    return greatest() == nullptr ? nullptr : greatest()->Find(key);
  }
  V& operator[](uint64_t key) {
    if constexpr (kAnyKey) {
      if (!Fits(key)) {
        if (greatest_ == nullptr) greatest_ = std::make_unique<List>();
        return (*greatest_)[key];
      }
    }
    return map_[Encode(key)];
  }
  bool Erase(uint64_t key) {
    if (Fits(key)) return map_.Erase(Encode(key));
    return greatest() != nullptr && greatest()->Erase(key);
  }
  void Reserve(size_t size) { ReserveIn(map_, size); }

  template <typename Visit>
  void ForEach(Visit visit) const {
    map_.ForEach(
        [&](uint64_t stored, const V& value) { visit(Decode(stored), value); });
    if (greatest() != nullptr) greatest()->ForEach(visit);
  }

  size_t AllocatedBytes() const
    requires requires(const Map& map) { map.AllocatedBytes(); }
  {
    return map_.AllocatedBytes();
  }
  size_t EntryBytes() const
    requires requires(const Map& map) { map.EntryBytes(); }
  {
    return map_.EntryBytes();
  }

 private:
  using List = SortedVector<V>;

  static constexpr auto kReserved = [] {
    std::array<uint64_t, std::size(Map::kReservedKeys)> keys = {};
    std::ranges::copy(Map::kReservedKeys, keys.begin());
    std::ranges::sort(keys);
    return keys;
  }();

  static bool Fits(uint64_t key) { return key <= ~uint64_t{kReserved.size()}; }
  static uint64_t Encode(uint64_t key) {
    for (const uint64_t reserved : kReserved) key += key >= reserved ? 1 : 0;
    return key;
  }
  static uint64_t Decode(uint64_t stored) {
    return stored -
           (std::ranges::lower_bound(kReserved, stored) - kReserved.begin());
  }

  List* greatest() const {
    if constexpr (kAnyKey) {
      return greatest_.get();
    } else {
      return nullptr;
    }
  }

  Map map_ = Map();
  [[no_unique_address]] std::conditional_t<kAnyKey, std::unique_ptr<List>,
                                           Padding<0>> greatest_;
};

template <typename Map, bool kAnyKey>
struct Unreserved : std::type_identity<Map> {};
template <typename Map, bool kAnyKey>
  requires requires { Map::kReservedKeys; }
struct Unreserved<Map, kAnyKey>
    : std::type_identity<SkipReservedKeys<Map, kAnyKey>> {};

// `Map` itself, unless it reserves keys.
template <typename Map>
using ByLocation = Unreserved<Map, true>::type;
template <typename Map>
using ById = Unreserved<Map, false>::type;

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_ROLE_MAP_H_
