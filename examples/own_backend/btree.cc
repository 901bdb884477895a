// Abseil's B-tree as a backend.
#include <cstddef>
#include <cstdint>

#include "absl/container/btree_map.h"
#include "backends.h"
#include "slimprof/map_backend.h"

template <typename V>
class BTree {
 public:
  static constexpr bool kSorted = true;

  size_t size() const { return map_.size(); }
  const V* Find(uint64_t key) const {
    const auto entry = map_.find(key);
    return entry == map_.end() ? nullptr : &entry->second;
  }
  V& operator[](uint64_t key) { return map_[key]; }
  bool Erase(uint64_t key) { return map_.erase(key) > 0; }
  void ForEach(auto visit) const {
    for (const auto& [key, value] : map_) visit(key, value);
  }

 private:
  absl::btree_map<uint64_t, V> map_;
};

slimprof::Backend BTreeBackend() {
  return slimprof::MapBackend<BTree>("btree");
}
