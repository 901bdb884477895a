#ifndef SLIMPROF_GENERATE_COUNT_TABLE_H_
#define SLIMPROF_GENERATE_COUNT_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/counts.h"

namespace slimprof::internal::generate {

// Counts by three numbers. Every branch of a trace comes here, so it is an open
// table that does nothing else.
class CountTable {
 public:
  struct Slot {
    uint32_t first;
    uint32_t from;
    uint32_t to;
    bool used = false;
    uint64_t count = 0;
  };

  size_t size() const { return size_; }

  void Add(uint32_t first, uint32_t from, uint32_t to, uint64_t count) {
    if (8 * size_ >= 5 * slots_.size()) [[unlikely]]
      Grow();
    const size_t mask = slots_.size() - 1;
    for (size_t i = Hash(first, from, to);; ++i) {
      Slot& slot = slots_[i & mask];
      if (slot.from == from && slot.to == to && slot.first == first &&
          slot.used) {
        slot.count = SaturatingAdd(slot.count, count);
        return;
      }
      if (slot.used) continue;
      slot = {first, from, to, true, count};
      ++size_;
      return;
    }
  }

  // Empties the table, which keeps its room.
  template <typename Visit>
  void Drain(Visit visit) {
    for (Slot& slot : slots_) {
      if (slot.used) visit(slot);
      slot.used = false;
    }
    size_ = 0;
  }
  void MoveInto(CountTable& other) {
    // In the order of the slots, they would crowd the start of a smaller table.
    while (other.slots_.size() < slots_.size()) other.Grow();
    Drain([&other](const Slot& slot) {
      other.Add(slot.first, slot.from, slot.to, slot.count);
    });
  }

 private:
  static uint64_t Hash(uint32_t first, uint32_t from, uint32_t to) {
    return MixHash(first * uint64_t{0x9e3779b97f4a7c15},
                   uint64_t{from} << 32U | to);
  }
  [[gnu::noinline]] void Grow() {
    CountTable larger;
    larger.slots_.resize(slots_.empty() ? 256 : 2 * slots_.size());
    MoveInto(larger);
    *this = std::move(larger);
  }

  std::vector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_TABLE_H_
