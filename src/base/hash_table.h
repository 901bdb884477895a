// Abseil's hash tables, made safe to destroy after memory has run out. One of
// Abseil's that fails to grow, or to make an element, already counts the slots
// that it never got, and its destructor crashes. These give up their storage
// then, without freeing it, and are empty.
#ifndef SLIMPROF_BASE_HASH_TABLE_H_
#define SLIMPROF_BASE_HASH_TABLE_H_

#include <cstddef>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace slimprof::internal {

template <typename Table>
class HashTable : public Table {
 public:
  using Key = Table::key_type;

  HashTable() = default;
  template <typename Iterator>
  HashTable(Iterator first, Iterator last) {
    insert(first, last);
  }
  HashTable(const HashTable& other) : HashTable(other.begin(), other.end()) {}
  HashTable(HashTable&&) noexcept = default;
  HashTable& operator=(HashTable other) noexcept {
    Table::swap(other);
    return *this;
  }
  ~HashTable() = default;

  // The defaults of template arguments let a key be written in braces.
  template <typename K = Key>
  auto& operator[](K&& key) {
    return try_emplace(std::forward<K>(key)).first->second;
  }
  template <typename K = Key, typename... Values>
  auto try_emplace(K&& key, Values&&... values) {
    return Guard([&] {
      return Table::try_emplace(std::forward<K>(key),
                                std::forward<Values>(values)...);
    });
  }
  template <typename... Values>
  auto emplace(Values&&... values) {
    return Guard(
        [&] { return Table::emplace(std::forward<Values>(values)...); });
  }
  template <typename Value = Table::value_type>
  auto insert(Value&& value) {
    return emplace(std::forward<Value>(value));
  }
  template <typename Iterator>
  void insert(Iterator first, Iterator last) {
    for (; first != last; ++first) emplace(*first);
  }
  void reserve(size_t size) {
    Guard([&] { Table::reserve(size); });
  }

  // Abseil's other ways to grow are not guarded.
  void emplace_hint() = delete;
  void insert_or_assign() = delete;
  void lazy_emplace() = delete;
  void merge() = delete;
  void rehash() = delete;

 private:
  auto Guard(auto grow) try { return grow(); } catch (...) {
    std::construct_at(static_cast<Table*>(this));
    throw;
  }
};

template <typename Key, typename Value>
using HashMap = HashTable<absl::flat_hash_map<Key, Value>>;
template <typename Key>
using HashSet = HashTable<absl::flat_hash_set<Key>>;

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_HASH_TABLE_H_
