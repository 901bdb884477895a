// Internal: no part of the API, and free to change.
#ifndef SLIMPROF_INTERNAL_STANDARD_MAP_H_
#define SLIMPROF_INTERNAL_STANDARD_MAP_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <unordered_map>

namespace slimprof::internal {

// It has no Reserve(), since LLVM's reader makes no room in advance.
template <typename Map, bool kIsSorted>
class StandardMap {
  using V = Map::mapped_type;

 public:
  static constexpr bool kSorted = kIsSorted;

  size_t size() const { return map_.size(); }
  uint64_t FirstKey() const
    requires kIsSorted
  {
    return map_.begin()->first;
  }

  const V* Find(uint64_t key) const {
    const auto entry = map_.find(key);
    return entry == map_.end() ? nullptr : &entry->second;
  }
  V& operator[](uint64_t key) { return map_[key]; }
  bool Erase(uint64_t key) { return map_.erase(key) > 0; }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& [key, value] : map_) visit(key, value);
  }

  // A tree's entry has a colour and three links, and a hash map's a link and
  // its hash.
  size_t EntryBytes() const {
    return ((kIsSorted ? 4 : 2) * sizeof(void*)) +
           sizeof(typename Map::value_type);
  }
  // A single bucket lies in the map itself.
  size_t AllocatedBytes() const
    requires(!kIsSorted)
  {
    return map_.bucket_count() > 1 ? map_.bucket_count() * sizeof(void*) : 0;
  }

 private:
  Map map_;
};

// It is not noexcept, so libstdc++ keeps the hash in each entry, as it does for
// LLVM's names.
struct KeptHash {
  size_t operator()(uint64_t key) const { return std::hash<uint64_t>()(key); }
};

template <typename V>
using StdMap = StandardMap<std::map<uint64_t, V>, true>;
template <typename V>
using StdUnorderedMap =
    StandardMap<std::unordered_map<uint64_t, V, KeptHash>, false>;

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_STANDARD_MAP_H_
