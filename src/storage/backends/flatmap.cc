#include "slimprof/backends/flatmap.h"

#include <utility>

#include "absl/container/internal/hashtable_debug.h"
#include "base/hash_table.h"
#include "slimprof/map_backend.h"

namespace slimprof {
namespace {

template <typename V>
class FlatMap {
 public:
  static constexpr bool kSorted = false;

  size_t size() const { return map_.size(); }

  const V* Find(uint64_t key) const {
    const auto entry = map_.find(key);
    return entry == map_.end() ? nullptr : &entry->second;
  }
  V& operator[](uint64_t key) { return map_[key]; }
  bool Erase(uint64_t key) { return map_.erase(key) > 0; }
  void Reserve(size_t size) { map_.reserve(size); }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& [key, value] : map_) visit(key, value);
  }

  // Only Abseil knows this: its later releases keep one small entry in place.
  size_t AllocatedBytes() const {
    return absl::container_internal::AllocatedByteSize(map_);
  }

 private:
  internal::HashMap<uint64_t, V> map_;
};

}  // namespace

Backend FlatMapBackend() { return MapBackend<FlatMap>("flatmap"); }

}  // namespace slimprof
