// Internal: no part of the API, and free to change.
#ifndef SLIMPROF_INTERNAL_SORTED_VECTOR_H_
#define SLIMPROF_INTERNAL_SORTED_VECTOR_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"

namespace slimprof::internal {

// The most common size is one, which needs no allocation.
template <typename V>
class SortedVector {
 public:
  static constexpr bool kSorted = true;

  size_t size() const { return entries_.size(); }
  uint64_t FirstKey() const { return entries_.front().key; }

  const V* Find(uint64_t key) const {
    const size_t at = Position(key);
    return at < size() && entries_[at].key == key ? &entries_[at].value
                                                  : nullptr;
  }

  V& operator[](uint64_t key) {
    if (entries_.empty() || entries_.back().key < key) {
      return entries_.emplace_back(Entry{key, V()}).value;
    }
    const size_t at = Position(key);
    if (entries_[at].key != key) {
      entries_.insert(entries_.begin() + at, Entry{key, V()});
    }
    return entries_[at].value;
  }

  bool Erase(uint64_t key) {
    if (Find(key) == nullptr) return false;
    entries_.erase(entries_.begin() + Position(key));
    return true;
  }

  void Reserve(size_t size) { entries_.reserve(size); }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Entry& entry : entries_) visit(entry.key, entry.value);
  }

  size_t AllocatedBytes() const {
    return entries_.capacity() > 1 ? entries_.capacity() * sizeof(Entry) : 0;
  }

 private:
  struct Entry {
    uint64_t key;
    V value;
  };

  size_t Position(uint64_t key) const {
    return std::ranges::lower_bound(entries_, key, {}, &Entry::key) -
           entries_.begin();
  }

  absl::InlinedVector<Entry, 1> entries_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_SORTED_VECTOR_H_
