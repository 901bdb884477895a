#include "names/spellings.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace slimprof::internal {

absl::Status Spellings::Fill(absl::FunctionRef<bool(NameId)> is_used,
                             int threads) {
  if (names_.guid_only_count() == names_.size()) return absl::OkStatus();
  const Slices slices{names_.size(), 2048};
  texts_.resize(names_.size());
  buffers_.resize(slices.size());
  const Work work{buffers_.size(), threads, /*bytes_each=*/1 << 20,
                  128 * texts_.size()};
  // Each name's id and size, and their bytes.
  PerWorker<std::pair<std::vector<std::pair<size_t, size_t>>, ByteBuffer>>
      scratch(work);
  return RunTasks(work, [&](size_t worker, size_t task) {
    auto& [sizes, bytes] = scratch[worker];
    sizes.clear();
    bytes.Clear();
    NameReader reader(names_);
    for (auto [i, end] = slices[task]; i < end; ++i) {
      if (!is_used(ToNameId(i))) continue;
      const NameRef name = reader.Get(ToNameId(i));
      if (!name.has_text()) continue;
      bytes.Append(name.text());
      sizes.emplace_back(i, name.text().size());
    }
    // With padding, even an empty name has an address.
    buffers_[task] = bytes.TightCopy(/*padding=*/1);
    for (const char* next = buffers_[task].data();
         const auto& [id, size] : sizes)
      texts_[id] = {std::exchange(next, next + size), size};
    return absl::OkStatus();
  });
}

}  // namespace slimprof::internal
