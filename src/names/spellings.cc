#include "names/spellings.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace slimprof::internal {

absl::Status Spellings::Fill(absl::FunctionRef<bool(NameId)> is_used,
                             int threads) {
  if (names_.guid_only_count() == names_.size()) return absl::OkStatus();
  constexpr size_t kPartNames = 2048;
  texts_.resize(names_.size());
  parts_.resize((texts_.size() + kPartNames - 1) / kPartNames);
  const Work work{parts_.size(), threads, /*bytes_each=*/1 << 20,
                  128 * texts_.size()};
  // Each name's id and size, and their bytes.
  PerWorker<std::pair<std::vector<std::pair<size_t, size_t>>, ByteBuffer>>
      scratch(work);
  return RunTasks(work, [&](size_t worker, size_t part) {
    auto& [sizes, bytes] = scratch[worker];
    sizes.clear();
    bytes.Clear();
    NameReader reader(names_);
    for (size_t i = part * kPartNames;
         i < std::min(texts_.size(), (part + 1) * kPartNames); ++i) {
      if (!is_used(ToNameId(i))) continue;
      const NameRef name = reader.Get(ToNameId(i));
      if (!name.has_text()) continue;
      bytes.Append(name.text());
      sizes.emplace_back(i, name.text().size());
    }
    // With padding, even an empty name has an address.
    parts_[part] = bytes.TightCopy(/*padding=*/1);
    for (const char* next = parts_[part].data(); const auto& [id, size] : sizes)
      texts_[id] = {std::exchange(next, next + size), size};
    return absl::OkStatus();
  });
}

}  // namespace slimprof::internal
