#include "instr/store/uniformity.h"

#include <algorithm>

#include "base/counts.h"

namespace slimprof::internal::instr {

void Uniformity::UpdateBits(std::span<const uint64_t> counts) {
  // A block is uniform unless more than one entry in this many diverges.
  constexpr uint64_t kEntriesPerDivergence = 10;
  bits.assign((counts.size() + 7) / 8, 0xff);
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counters[i] < counts[i] - (counts[i] / kEntriesPerDivergence))
      bits[i / 8] &= static_cast<uint8_t>(~(1U << (i % 8)));
  }
}

void Uniformity::Add(const Uniformity& other, uint64_t weight,
                     std::span<const uint64_t> counts) {
  if (!counters.empty() && !other.counters.empty()) {
    for (size_t i = 0; i < counters.size(); ++i)
      counters[i] =
          Saturate(counters[i] + (WideSum{other.counters[i]} * weight));
    return UpdateBits(counts);
  }
  counters.clear();
  bits.resize(std::max(bits.size(), other.bits.size()), 0xff);
  for (size_t i = 0; i < other.bits.size(); ++i) bits[i] &= other.bits[i];
}

}  // namespace slimprof::internal::instr
