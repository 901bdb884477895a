#ifndef SLIMPROF_NAMES_SPELLINGS_H_
#define SLIMPROF_NAMES_SPELLINGS_H_

#include <memory_resource>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "names/name_table.h"

namespace slimprof::internal {

// Names looked up once, and not at each of their uses: for a printer, which
// spells most names many times. The table must outlive this.
class Spellings {
 public:
  Spellings(const NameTable& names, absl::FunctionRef<bool(NameId)> is_used);

  // For a name that is used.
  NameRef operator[](NameId id) const {
    if (texts_.empty() || texts_[Index(id)].data() == nullptr)
      return names_.GuidAt(id);
    return texts_[Index(id)];
  }
  // The name's place, and then its text, are seldom in the cache. Call these
  // two in turn, well before the use.
  void PrefetchPlace(NameId id) const {
    if (!texts_.empty()) __builtin_prefetch(&texts_[Index(id)]);
  }
  void PrefetchText(NameId id) const {
    if (texts_.empty()) return;
    const std::string_view text = texts_[Index(id)];
    __builtin_prefetch(text.data());
    __builtin_prefetch(text.data() + (text.size() / 2));
    __builtin_prefetch(text.data() + text.size());
  }

 private:
  const NameTable& names_;
  std::pmr::monotonic_buffer_resource bytes_;
  std::vector<std::string_view> texts_;  // Null for a GUID.
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_SPELLINGS_H_
