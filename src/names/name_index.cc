#include "names/name_index.h"

#include <algorithm>
#include <array>

#include "absl/hash/hash.h"
#include "base/strings.h"
#include "names/name_table.h"

namespace slimprof::internal {
namespace {

HashIndex BuildIndex(const NameTable& names, size_t size, NameIndex::IdAt id_at,
                     bool by_guid) {
  // Hashing a batch before inserting it lets the cache misses overlap.
  std::array<uint64_t, 32> hashes;
  HashIndex index(size);
  NameReader reader(names);
  for (size_t begin = 0; begin < size; begin += hashes.size()) {
    const size_t count = std::min(hashes.size(), size - begin);
    for (size_t i = 0; i < count; ++i) {
      const NameRef name = reader.Get(id_at(begin + i));
      hashes[i] = HashSpelling(by_guid ? name.guid() : name);
      index.Prefetch(hashes[i]);
    }
    for (size_t i = 0; i < count; ++i) index.Insert(hashes[i], begin + i);
  }
  return index;
}

}  // namespace

uint64_t HashSpelling(NameRef name) {
  if (name.has_text()) return absl::HashOf(ToAbsl(name.text()));
  return HashSpelling(name.guid());
}

std::optional<size_t> NameIndex::Find(const NameTable& names, size_t size,
                                      IdAt id_at, NameRef name) const {
  if (name.has_text() && names.guid_only_count() < names.size()) {
    const auto found =
        by_text_.Get([&] { return BuildIndex(names, size, id_at, false); })
            .Find(HashSpelling(name), [&](uint32_t position) {
              return names.Equals(id_at(position), name);
            });
    if (found || names.guid_only_count() == 0) return found;
  }
  const Guid guid = name.guid();
  return by_guid_.Get([&] { return BuildIndex(names, size, id_at, true); })
      .Find(HashSpelling(guid), [&](uint32_t position) {
        const NameId id = id_at(position);
        // Two strings with one GUID are still two names.
        return !(name.has_text() && names.HasText(id)) &&
               names.Equals(id, guid);
      });
}

uint64_t NameIndex::HeapBytes() const {
  uint64_t bytes = 0;
  for (const HashIndex* index : {by_text_.Peek(), by_guid_.Peek()}) {
    if (index != nullptr) bytes += index->HeapBytes();
  }
  return bytes;
}

}  // namespace slimprof::internal
