// On a GPU, a block is uniform if the threads of a wave nearly always enter it
// together. A raw file counts those entries, and an indexed one has a bit.
#ifndef SLIMPROF_INSTR_STORE_UNIFORMITY_H_
#define SLIMPROF_INSTR_STORE_UNIFORMITY_H_

#include <cstdint>
#include <span>
#include <vector>

namespace slimprof::internal::instr {

struct Uniformity {
  // Recomputes `bits` from the share of the record's `counts` that was uniform.
  void UpdateBits(std::span<const uint64_t> counts);
  // `counts` are the record's counters after those of `other` were added.
  void Add(const Uniformity& other, uint64_t weight,
           std::span<const uint64_t> counts);

  // The uniform entries of each block. Empty once an input has lacked them.
  std::vector<uint64_t> counters = {};
  std::vector<uint8_t> bits = {};
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_STORE_UNIFORMITY_H_
