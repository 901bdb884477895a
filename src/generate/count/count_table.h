#ifndef SLIMPROF_GENERATE_COUNT_COUNT_TABLE_H_
#define SLIMPROF_GENERATE_COUNT_COUNT_TABLE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/counts.h"

namespace slimprof::internal::generate {

// Counts by a tag and two addresses. Every branch of a trace comes here, so it
// is an open-addressing table that does nothing else.
class CountTable {
 public:
  struct Slot {
    uint32_t
        tag;  // Such as a context or an event, as the table's owner chooses.
    uint32_t from;
    uint32_t to;
    bool used = false;
    uint64_t count = 0;
  };

  // The number of keys, without the last few, which are still delayed.
  size_t size() const { return size_; }

  // The addition is delayed by a few calls, while its slot is prefetched.
  [[gnu::always_inline]] void Add(uint32_t tag, uint32_t from, uint32_t to,
                                  uint64_t count) {
    Delayed& oldest = delayed_[next_++ % delayed_.size()];
    if (oldest.slot.used) Insert(oldest);
    oldest = {{tag, from, to, true, count}, Hash(tag, from, to)};
    if (!slots_.empty())
      PrefetchLine(&slots_[oldest.hash & (slots_.size() - 1)]);
  }

  // Empties the table, which keeps its room.
  template <typename Visit>
  void Drain(Visit visit) {
    for (Delayed& entry : delayed_) {
      if (entry.slot.used) Insert(entry);
      entry.slot.used = false;
    }
    for (Slot& slot : slots_) {
      if (slot.used) visit(slot);
      slot.used = false;
    }
    size_ = 0;
  }
  void MoveInto(CountTable& other) {
    // Keys that arrive in slot order would crowd the start of a smaller table.
    while (other.slots_.size() < slots_.size()) other.Grow();
    Drain([&other](const Slot& slot) {
      other.Add(slot.tag, slot.from, slot.to, slot.count);
    });
  }

 private:
  struct Delayed {
    Slot slot;
    uint64_t hash;
  };

  static uint64_t Hash(uint32_t tag, uint32_t from, uint32_t to) {
    return MixHash(tag * uint64_t{0x9e3779b97f4a7c15},
                   uint64_t{from} << 32U | to);
  }
  [[gnu::always_inline]] void Insert(const Delayed& entry) {
    constexpr size_t kMaxEighthsFull = 5;
    if (8 * size_ >= kMaxEighthsFull * slots_.size()) [[unlikely]]
      Grow();
    const Slot& more = entry.slot;
    const size_t mask = slots_.size() - 1;
    for (size_t i = entry.hash;; ++i) {
      Slot& slot = slots_[i & mask];
      if (slot.from == more.from && slot.to == more.to &&
          slot.tag == more.tag && slot.used) {
        slot.count = SaturatingAdd(slot.count, more.count);
        return;
      }
      if (slot.used) continue;
      slot = more;
      ++size_;
      return;
    }
  }
  [[gnu::noinline]] void Grow() {
    size_ = 0;
    for (const Slot& slot : std::exchange(
             slots_,
             std::vector<Slot>(std::max<size_t>(256, 2 * slots_.size())))) {
      if (slot.used) Insert({slot, Hash(slot.tag, slot.from, slot.to)});
    }
  }

  std::vector<Slot> slots_;
  std::array<Delayed, 16> delayed_ = {};
  size_t next_ = 0;
  size_t size_ = 0;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_COUNT_TABLE_H_
