#ifndef SLIMPROF_BASE_PACKED_ROWS_H_
#define SLIMPROF_BASE_PACKED_ROWS_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/memory.h"

namespace slimprof::internal {

// A table of 32-bit numbers in which each column takes as many bits as its
// largest needs. A row that does not fit widens them all, until ShrinkToFit().
template <size_t kColumns>
class PackedRows {
 public:
  using Row = std::array<uint32_t, kColumns>;

  // `size` rows of zeros, whose columns have room for `largest`.
  explicit PackedRows(size_t size = 0, const Row& largest = {}) : size_(size) {
    for (size_t i = 0; i < kColumns; ++i) {
      const auto bits = static_cast<unsigned>(std::bit_width(largest[i]));
      starts_[i] = row_bits_;
      masks_[i] = static_cast<uint32_t>((uint64_t{1} << bits) - 1);
      row_bits_ += bits;
    }
    bytes_.resize(BytesFor(size));
  }

  size_t size() const { return size_; }
  uint32_t At(size_t row, size_t column) const {
    assert(row < size_);
    const size_t bit = (row * row_bits_) + starts_[column];
    return static_cast<uint32_t>(Load<uint64_t>(&bytes_[bit / 8]) >>
                                 (bit % 8)) &
           masks_[column];
  }
  const uint8_t* Address(size_t row) const {
    return bytes_.data() + (row * row_bits_ / 8);
  }

  // The column must have room for `value`.
  void Set(size_t row, size_t column, uint32_t value) {
    assert(row < size_ && value <= masks_[column]);
    const size_t bit = (row * row_bits_) + starts_[column];
    uint8_t* const word = &bytes_[bit / 8];
    Store(word, Load<uint64_t>(word) ^ uint64_t{At(row, column) ^ value}
                                           << (bit % 8));
  }

  void Append(const Row& row) {
    uint32_t excess = 0;
    for (size_t i = 0; i < kColumns; ++i) excess |= row[i] & ~masks_[i];
    if (excess != 0) [[unlikely]]
      Reserve(size_ + 1);
    if (BytesFor(size_ + 1) > bytes_.size()) [[unlikely]]
      bytes_.resize(BytesFor(2 * (size_ + 1)));
    // Nothing follows, so only the first byte has bits to keep.
    const size_t bit = size_++ * row_bits_;
    uint8_t* out = &bytes_[bit / 8];
    uint64_t word = *out;
    unsigned used = bit % 8;
    for (size_t i = 0; i < kColumns; ++i) {
      word |= uint64_t{row[i]} << used;
      Store(out, word);
      used += (i + 1 < kColumns ? starts_[i + 1] : row_bits_) - starts_[i];
      out += used / 8;
      word >>= used & ~7U;
      used %= 8;
    }
  }

  // Makes room for `rows` rows of any numbers.
  void Reserve(size_t rows) {
    Row any;
    any.fill(UINT32_MAX);
    LayOut(std::max(rows, size_), any);
  }
  void ShrinkToFit() {
    Row largest = {};
    for (size_t row = 0; row < size_; ++row) {
      for (size_t i = 0; i < kColumns; ++i) largest[i] |= At(row, i);
    }
    LayOut(size_, largest);
  }
  uint64_t HeapBytes() const { return AllocatedBytes(bytes_); }

 private:
  // Fields are read and written as whole words.
  static constexpr size_t kPadding = sizeof(uint64_t);

  size_t BytesFor(size_t rows) const {
    return (rows * row_bits_ / 8) + kPadding;
  }

  void LayOut(size_t room, const Row& largest) {
    PackedRows copy(room, largest);
    copy.size_ = 0;
    for (size_t row = 0; row < size_; ++row) {
      Row values;
      for (size_t i = 0; i < kColumns; ++i) values[i] = At(row, i);
      copy.Append(values);
    }
    *this = std::move(copy);
  }

  std::vector<uint8_t> bytes_;
  size_t size_;
  unsigned row_bits_ = 0;
  Row starts_ = {};
  Row masks_ = {};
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_PACKED_ROWS_H_
