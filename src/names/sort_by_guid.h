#ifndef SLIMPROF_NAMES_SORT_BY_GUID_H_
#define SLIMPROF_NAMES_SORT_BY_GUID_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace slimprof::internal {

// Sorts in place by the member `guid`, and leaves equal ones in any order.
// GUIDs are spread evenly, so splitting by a byte at a time beats comparing
// them.
template <typename T>
void SortByGuid(std::span<T> items, unsigned shift = 56) {
  constexpr size_t kFew = 64;
  if (items.size() <= kFew) return void(std::ranges::sort(items, {}, &T::guid));
  const auto digit = [shift](const T& item) {
    return (static_cast<uint64_t>(item.guid) >> shift) & 0xffU;
  };
  std::array<size_t, 256> next = {};
  std::array<size_t, 256> ends = {};
  for (const T& item : items) ++ends[digit(item)];
  for (size_t i = 0, sum = 0; i < ends.size(); ++i) {
    next[i] = sum;
    ends[i] = sum += ends[i];
  }
  // A swap puts one item in its place. The item that it brings in waits for the
  // next round, so that no swap waits for the one before.
  for (bool done = false; !std::exchange(done, true);) {
    for (size_t i = 0; i < ends.size(); ++i) {
      for (size_t at = next[i]; at < ends[i]; ++at)
        std::swap(items[at], items[next[digit(items[at])]++]);
      done = done && next[i] == ends[i];
    }
  }
  for (size_t begin = 0; const size_t end : ends) {
    if (shift > 0 && end - begin > 1)
      SortByGuid(items.subspan(begin, end - begin), shift - 8);
    begin = end;
  }
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_SORT_BY_GUID_H_
