#ifndef SLIMPROF_NAMES_NAME_INDEX_H_
#define SLIMPROF_NAMES_NAME_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "base/bytes.h"
#include "base/once.h"
#include "names/hash_index.h"
#include "slimprof/name.h"

namespace slimprof::internal {

// Hashes the text if there is any, so a name and its GUID hash differently.
uint64_t HashSpelling(NameRef name);
inline uint64_t HashSpelling(Guid guid) {
  return MixHash(0, static_cast<uint64_t>(guid));
}

// Finds a name in a fixed list of ids. Built on first need, from any thread.
// No MD5 is computed unless a string has to be matched with a GUID.
class NameIndex {
 public:
  using IdAt = absl::FunctionRef<NameId(size_t position)>;

  // Every call must describe the same list.
  std::optional<size_t> Find(const NameTable& names, size_t size, IdAt id_at,
                             NameRef name) const;

  uint64_t HeapBytes() const;

 private:
  Once<HashIndex> by_text_;
  Once<HashIndex> by_guid_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_NAME_INDEX_H_
