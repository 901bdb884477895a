// Internal: no part of the API, and free to change.
//
// The call targets or vtable counts of one location, by name id. The two
// classes have the same members.
#ifndef SLIMPROF_INTERNAL_NAMED_COUNTS_H_
#define SLIMPROF_INTERNAL_NAMED_COUNTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "slimprof/internal/node_store.h"
#include "slimprof/internal/role_map.h"

namespace slimprof::internal {

using IdAndCount = std::pair<NameId, uint64_t>;

class CountList {
 public:
  using Entry = IdAndCount;

  size_t size() const { return list_.size(); }

  // Gets or creates.
  uint64_t& At(NameId name) {
    auto at = Position(name);
    if (at == list_.end() || at->first != name) at = list_.emplace(at, name, 0);
    return at->second;
  }

  bool Erase(NameId name) {
    const auto at = Position(name);
    if (at == list_.end() || at->first != name) return false;
    list_.erase(at);
    return true;
  }

  // The list is empty, and the names differ. Inlined, so that a heap profile
  // names the caller.
  [[gnu::always_inline]] void Fill(std::span<const NamedCount> counts) {
    list_.reserve(counts.size());
    for (const NamedCount& entry : counts)
      list_.emplace_back(entry.name, entry.count);
    std::ranges::sort(list_);
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Entry& entry : list_) visit(entry);
  }

  void CountMemory(UsageCounter& counter) const {
    counter.Add(kCallTargetsRole, size() * sizeof(Entry),
                list_.capacity() * sizeof(Entry));
  }

 private:
  std::vector<Entry>::iterator Position(NameId name) {
    return std::ranges::lower_bound(list_, name, {}, &Entry::first);
  }

  std::vector<Entry> list_;
};

// `Map` is a user's, of Padded counts.
template <typename Map>
class CountsInMap {
 public:
  using Entry = IdAndCount;

  size_t size() const { return map_.size(); }
  uint64_t& At(NameId name) { return map_[Index(name)].value; }
  bool Erase(NameId name) { return map_.Erase(Index(name)); }

  // By id, so that each insertion into a sorted map appends.
  [[gnu::always_inline]] void Fill(std::span<const NamedCount> counts) {
    absl::InlinedVector<Entry, 8> sorted;
    for (const NamedCount& entry : counts)
      sorted.emplace_back(entry.name, entry.count);
    std::sort(sorted.begin(), sorted.end());
    ReserveIn(map_, sorted.size());
    for (const auto& [name, count] : sorted) At(name) = count;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    map_.ForEach([&](uint64_t id, const auto& count) {
      visit(Entry(ToNameId(id), count.value));
    });
  }

  void CountMemory(UsageCounter& counter) const {
    CountMap(map_, kCallTargetsRole, counter);
  }

 private:
  ById<Map> map_ = ById<Map>();
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_NAMED_COUNTS_H_
