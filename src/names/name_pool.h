#ifndef SLIMPROF_NAMES_NAME_POOL_H_
#define SLIMPROF_NAMES_NAME_POOL_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/once.h"
#include "names/hash_index.h"
#include "names/name_table.h"
#include "slimprof/name.h"

namespace slimprof::internal {

// A table that grows. Ids are given out from 0, each name has one, and the text
// that Get() returns lasts as long as the pool.
//
// A string and its GUID share an id. A GUID-only name gains its text when that
// is interned, which moves it in name order.
class NamePool final : public NameTable {
 public:
  // Fails if ids run out or the text is longer than kMaxNameBytes.
  absl::StatusOr<NameId> Intern(NameRef name) {
    return Intern(name, HashSpelling(name));
  }
  // For a caller that has the name's HashSpelling().
  absl::StatusOr<NameId> Intern(NameRef name, uint64_t hash);
  std::optional<NameId> FindSpelling(NameRef name, uint64_t hash) const;
  // Intern() and Find() for a caller that has the text's GUID, which spares its
  // MD5.
  absl::StatusOr<NameId> InternHashed(std::string_view text, uint64_t hash,
                                      Guid guid) {
    return Add(text, hash, guid);
  }
  std::optional<NameId> FindHashed(NameRef name, Guid guid) const;

  // For an empty pool.
  void Reserve(size_t names, bool with_guids = false);
  // Gives back spare capacity.
  void ShrinkToFit();

  size_t size() const override { return entries_.size(); }
  size_t guid_only_count() const override { return guid_only_count_; }
  bool ordered() const override { return false; }
  NameRef Get(NameId id, std::string& /*scratch*/) const override {
    return Get(id);
  }
  bool HasText(NameId id) const override {
    return entries_[Index(id)].text != nullptr;
  }
  std::optional<NameId> Find(NameRef name) const override;
  uint64_t HeapBytes() const override;

  NameRef Get(NameId id) const {
    const Entry& entry = entries_[Index(id)];
    if (entry.text == nullptr) return Guid{entry.size_or_guid};
    return std::string_view(entry.text, entry.size_or_guid);
  }

 private:
  struct Entry {
    const char* text;  // Null for a GUID.
    uint64_t size_or_guid;
  };
  // Built only once a GUID has been looked for, since MD5 is slow.
  const HashIndex& ByGuid() const;
  void AppendGuid(size_t position, HashIndex& by_guid) const;
  bool MayHaveOtherSpelling(NameRef name) const;
  // For a name whose spelling is not there. With `guid`, another may be.
  absl::StatusOr<NameId> Add(NameRef name, uint64_t hash,
                             std::optional<Guid> guid);
  Entry Store(NameRef name);

  std::vector<Entry> entries_;
  HashIndex by_spelling_;
  Once<HashIndex> by_guid_;
  size_t guid_only_count_ = 0;

  // NOLINTNEXTLINE(modernize-avoid-c-arrays): uninitialised bytes.
  std::vector<std::unique_ptr<char[]>> blocks_;
  char* free_ = nullptr;
  size_t free_bytes_ = 0;
  uint64_t block_bytes_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_NAME_POOL_H_
