// The names that one source of functions uses, addressed by 32-bit ids.
//
// Const methods may run concurrently. An id means nothing in another table, and
// a file's table may hold one name under two ids, so compare with Compare().
#ifndef SLIMPROF_NAMES_NAME_TABLE_H_
#define SLIMPROF_NAMES_NAME_TABLE_H_

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "names/ids.h"
#include "names/name_index.h"
#include "slimprof/name.h"

namespace slimprof::internal {

// Marks the name of a function with internal linkage that clang made unique.
inline constexpr std::string_view kUniqueSuffix = ".__uniq.";
// Stands between the frames of a calling context, as in "main:3 @ f".
inline constexpr std::string_view kFrameSeparator = " @ ";

// Name order: GUID-only names by value, then strings as unsigned bytes.
std::strong_ordering CompareNames(NameRef a, NameRef b);

// Whether the two are one name, though one may be the other's GUID.
bool SameName(NameRef a, NameRef b);
// Appends the text, or the GUID in decimal.
void AppendName(NameRef name, std::string& out);

class NameTable {
 public:
  NameTable() = default;
  NameTable(const NameTable&) = delete;
  NameTable& operator=(const NameTable&) = delete;
  virtual ~NameTable() = default;

  virtual size_t size() const = 0;
  // How many of the names are only a GUID.
  virtual size_t guid_only_count() const = 0;
  // Whether ids ascend strictly in name order.
  virtual bool ordered() const = 0;

  // The result may point into `scratch`.
  virtual NameRef Get(NameId id, std::string& scratch) const = 0;
  virtual bool HasText(NameId id) const = 0;

  // Get(), for a caller that has the text of the id before, in `scratch` if
  // that is where it was put.
  virtual NameRef GetAfter(NameId id, std::string_view /*previous*/,
                           std::string& scratch) const {
    return Get(id, scratch);
  }

  // The bytes of all the names by id, if they are GUIDs that lie in one array
  // and never change. Else empty.
  virtual std::string_view GuidArray() const { return {}; }
  virtual bool Equals(NameId id, NameRef name) const;
  virtual std::optional<NameId> Find(NameRef name) const;
  // HashSpelling() of each. An override lets the cache misses overlap.
  virtual void HashSpellings(std::span<const uint32_t> ids,
                             uint64_t* hashes) const;
  virtual uint64_t HeapBytes() const;
  // A hint that the names will not be read again soon.
  virtual void Release() const {}

  // A table that is asked for more GUIDs than it has names begins to keep them.
  Guid GuidAt(NameId id) const {
    const std::vector<Guid>* const kept = guids_.Peek();
    const Guid guid = kept == nullptr
                          ? Guid{}
                          : Slot(*kept, id).load(std::memory_order_relaxed);
    return guid != Guid{} ? guid : ComputeGuid(id);
  }
  std::strong_ordering Compare(NameId a, NameId b) const;
  // The text, or the GUID in decimal.
  void AppendTo(NameId id, std::string& out) const;
  std::string ToString(NameId id) const;

  // How many names come before `name`. A table that is not ordered needs its
  // SortedIds().
  size_t CountBefore(NameRef name, std::span<const NameId> sorted = {}) const;
  // Every id, in name order.
  std::vector<NameId> SortedIds() const;
  void Sort(std::span<NameId> ids) const;

 protected:
  // Makes GuidAt() keep its results from now on.
  void KeepGuids() const {
    guids_.Get([this] { return std::vector<Guid>(size()); });
  }

  // By id, and 0 until known. A table that grows extends it.
  Once<std::vector<Guid>> guids_;

 private:
  // Readers fill the slots concurrently.
  static std::atomic_ref<Guid> Slot(const std::vector<Guid>& guids, NameId id) {
    return std::atomic_ref(const_cast<Guid&>(guids[Index(id)]));
  }
  Guid ComputeGuid(NameId id) const;

  NameIndex index_;
  mutable std::atomic<size_t> md5_work_ = 0;  // Threads may lose some.
};

// Reads a table's names in about the order of their ids, which on a packed
// table is much faster than Get(). For one thread.
class NameReader {
 public:
  explicit NameReader(const NameTable& table) : table_(&table) {}

  // The result lasts until the next call.
  NameRef Get(NameId id) {
    if (id == last_) return last_name_;
    last_name_ = last_name_.has_text() && Index(id) == Index(last_) + 1
                     ? table_->GetAfter(id, last_name_.text(), text_)
                     : table_->Get(id, text_);
    last_ = id;
    return last_name_;
  }

  // For `for (const auto [id, name] : NameReader(table))`.
  struct Iterator {
    std::pair<NameId, NameRef> operator*() const {
      return {id, reader->Get(id)};
    }
    void operator++() { id = ToNameId(Index(id) + 1); }
    bool operator==(const Iterator&) const = default;

    NameReader* reader;
    NameId id;
  };
  Iterator begin() { return {this, ToNameId(0)}; }
  Iterator end() { return {this, ToNameId(table_->size())}; }

 private:
  const NameTable* table_;
  std::string text_;
  NameId last_ = kNoName;
  NameRef last_name_ = Guid{};
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_NAME_TABLE_H_
