#include "names/spellings.h"

#include <algorithm>

namespace slimprof::internal {

Spellings::Spellings(const NameTable& names,
                     absl::FunctionRef<bool(NameId)> is_used)
    : names_(names) {
  if (names.guid_only_count() == names.size()) return;
  texts_.resize(names.size());
  NameReader reader(names);
  for (size_t i = 0; i < texts_.size(); ++i) {
    if (!is_used(ToNameId(i))) continue;
    const NameRef name = reader.Get(ToNameId(i));
    if (!name.has_text()) continue;
    auto* copy = static_cast<char*>(bytes_.allocate(name.text().size() + 1, 1));
    texts_[i] = {copy, std::ranges::copy(name.text(), copy).out};
  }
}

}  // namespace slimprof::internal
