#ifndef SLIMPROF_NAMES_HASH_INDEX_H_
#define SLIMPROF_NAMES_HASH_INDEX_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/memory.h"

namespace slimprof::internal {

// Finds positions in an array that the caller owns, at about 5 bytes each: a
// general hash map would store the keys again. The bits of a slot that no
// position needs hold part of the hash, so a probe seldom looks at a wrong key.
class HashIndex {
 public:
  // Has room for the positions below `capacity`.
  explicit HashIndex(size_t capacity = 0)
      : capacity_(capacity),
        position_mask_(static_cast<uint32_t>(std::bit_ceil(capacity + 1) - 1)) {
    ReserveToFill(slots_, capacity + (capacity / 3) + 1);
    slots_.resize(capacity + (capacity / 3) + 1);
  }

  size_t capacity() const { return capacity_; }
  uint64_t HeapBytes() const { return AllocatedBytes(slots_); }

  // The first position inserted under `hash` for which `matches` is true.
  template <typename Matches>
  [[gnu::always_inline]] std::optional<size_t> Find(uint64_t hash,
                                                    Matches matches) const {
    for (size_t i = Home(hash); slots_[i] != 0; i = Next(i)) {
      if ((slots_[i] & ~position_mask_) != Tag(hash)) continue;
      const uint32_t position = (slots_[i] & position_mask_) - 1;
      if (matches(position)) return position;
    }
    return std::nullopt;
  }

  void Insert(uint64_t hash, size_t position) {
    size_t i = Home(hash);
    while (slots_[i] != 0) i = Next(i);
    slots_[i] = Tag(hash) | static_cast<uint32_t>(position + 1);
  }

  // Inserts `hashes[i]` at `first + i`, unless `same(held, new)` says that its
  // key is there already, and tells whether all were new. Each round tries one
  // slot for every key that is left, which takes no branch on the outcome.
  template <size_t kBatch, typename Same>
  bool InsertNew(const std::array<uint64_t, kBatch>& hashes, size_t count,
                 size_t first, Same same) {
    struct Probe {
      size_t slot;
      uint32_t value;
    };
    std::array<Probe, kBatch> probes;
    for (size_t i = 0; i < count; ++i) {
      probes[i] = {Home(hashes[i]),
                   Tag(hashes[i]) | static_cast<uint32_t>(first + i + 1)};
      Prefetch(hashes[i]);
    }
    const uint32_t mask = position_mask_;
    bool all_new = true;
    while (count > 0) {
      for (const Probe probe :
           std::span(probes).first(std::exchange(count, 0))) {
        const uint32_t held = slots_[probe.slot];
        if (((held ^ probe.value) & ~mask) == 0 && held != 0 &&
            same((held & mask) - 1, (probe.value & mask) - 1)) {
          all_new = false;
          continue;
        }
        slots_[probe.slot] =
            held | (probe.value & -static_cast<uint32_t>(held == 0));
        probes[count] = {Next(probe.slot), probe.value};
        count += held != 0 ? 1 : 0;
      }
    }
    return all_new;
  }

  void Prefetch(uint64_t hash) const { PrefetchLine(&slots_[Home(hash)]); }

  // Adds the position after the last. `hash_of` rehashes earlier ones.
  template <typename HashOf>
  void Append(uint64_t hash, size_t position, HashOf hash_of) {
    if (position >= capacity_) {
      *this = HashIndex(position < 0x7ffffff0 ? (2 * position) + 8
                                              : size_t{0xfffffffe});
      for (size_t i = 0; i < position; ++i) Insert(hash_of(i), i);
    }
    Insert(hash, position);
  }

 private:
  size_t Home(uint64_t hash) const {
    return static_cast<size_t>((__uint128_t{hash} * slots_.size()) >> 64U);
  }
  size_t Next(size_t i) const { return i + 1 == slots_.size() ? 0 : i + 1; }
  uint32_t Tag(uint64_t hash) const {
    return static_cast<uint32_t>(hash) & ~position_mask_;
  }

  std::vector<uint32_t> slots_;  // 0 if empty, else tag | (position + 1).
  size_t capacity_;
  uint32_t position_mask_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_HASH_INDEX_H_
