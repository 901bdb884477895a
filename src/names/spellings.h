#ifndef SLIMPROF_NAMES_SPELLINGS_H_
#define SLIMPROF_NAMES_SPELLINGS_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/byte_buffer.h"
#include "base/bytes.h"
#include "names/name_table.h"

namespace slimprof::internal {

// Names looked up once, and not at each of their uses: for a printer, which
// spells most names many times. The table must outlive this.
class Spellings {
 public:
  explicit Spellings(const NameTable& names) : names_(names) {}

  // Call it once, first. `is_used` is asked on any thread.
  absl::Status Fill(absl::FunctionRef<bool(NameId)> is_used, int threads);

  // For a name that is used.
  NameRef operator[](NameId id) const {
    if (texts_.empty() || texts_[Index(id)].data() == nullptr)
      return names_.GuidAt(id);
    return texts_[Index(id)];
  }
  // The name's place, and then its text, are seldom in the cache. Call these
  // two in turn, well before the use.
  void PrefetchPlace(NameId id) const {
    if (!texts_.empty()) PrefetchLine(&texts_[Index(id)]);
  }
  void PrefetchText(NameId id) const {
    if (!texts_.empty()) internal::PrefetchText(texts_[Index(id)]);
  }

 private:
  const NameTable& names_;
  std::vector<ByteBuffer> buffers_;
  std::vector<std::string_view> texts_;  // Null for a GUID.
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_SPELLINGS_H_
