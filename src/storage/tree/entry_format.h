// One entry of a packed list: a location and a value, after a control byte.
//
//   entry = control  [line]  [discriminator]  [value]
//
// The control byte names a shape, which gives the width of each field. The
// commonest fields take no byte at all: a small step from the line before, a
// discriminator of 0 or 1, and a value that is 0 or repeats the last that was
// not. A table turns a shape into masks, so an entry decodes without a branch.
#ifndef SLIMPROF_STORAGE_TREE_ENTRY_FORMAT_H_
#define SLIMPROF_STORAGE_TREE_ENTRY_FORMAT_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"

namespace slimprof::internal {

inline constexpr size_t kMaxEntrySize = 17;

// The kinds of each field. A line step up to kMaxBareLine is its own kind.
inline constexpr unsigned kMaxBareLine = 13;
enum LineKind : uint8_t { kLine8 = kMaxBareLine + 1, kLine16, kLine32 };
// Flow-sensitive passes and probes set the higher bytes, often one alone.
enum DiscriminatorKind : uint8_t {
  kNoDiscriminator,
  kDiscriminatorOne,
  kFirstByte,
  kSecondByte,
  kTwoBytes,
  kFourthByte,
  kFourBytes,
};
// A value of 0 to 4 bytes has that number as its kind.
enum ValueKind : uint8_t { kValue64 = 5, kRepeatedValue };

struct alignas(32) EntryShape {
  uint32_t LineStep(const uint8_t* entry) const {
    return bare_line + (Load<uint32_t>(entry + 1) & line_mask);
  }
  uint32_t Discriminator(const uint8_t* entry) const {
    return bare_discriminator |
           (Load<uint32_t>(entry + discriminator_word_at) & discriminator_mask);
  }
  uint64_t Value(const uint8_t* entry, uint64_t last) const {
    return (Load<uint64_t>(entry + value_at) & value_mask) |
           (last & repeat_mask);
  }
  uint64_t value_mask;
  uint64_t repeat_mask;
  uint32_t line_mask;
  uint32_t discriminator_mask;
  uint8_t bare_line;
  uint8_t bare_discriminator;
  // Where a word would begin that has the stored bytes in their places.
  int8_t discriminator_word_at;
  uint8_t discriminator_at;
  uint8_t discriminator_shift;
  uint8_t value_at;
  uint8_t size;
};

struct EntryTables {
  template <typename T>
  using ByLocation = std::array<std::array<T, 8>, kLine32 + 1>;

  std::array<EntryShape, 256> shapes;
  // The shortest shape, by the kinds of line, discriminator and value.
  ByLocation<std::array<uint8_t, 8>> controls;
  // By the highest bit of twice the discriminator, and its lowest byte in use.
  std::array<std::array<DiscriminatorKind, 4>, 33> discriminator_kinds;
};

extern const EntryTables kEntryTables;

// Without a branch: half of all values are 0.
constexpr uint64_t LastUnlessZero(uint64_t value, uint64_t last) {
  return value | (last & -static_cast<uint64_t>(value == 0));
}

// `last` is the last value that was not 0. Writes whole words, past the end.
[[gnu::always_inline]] inline uint8_t* PutEntry(uint8_t* out, uint32_t line,
                                                uint32_t discriminator,
                                                uint64_t value, uint64_t last) {
  const unsigned line_kind = std::min<unsigned>(line, kLine8) +
                             (line > 0xff ? 1 : 0) + (line > 0xffff ? 1 : 0);
  const unsigned discriminator_kind =
      kEntryTables
          .discriminator_kinds[63 - std::countl_zero(
                                        (uint64_t{discriminator} * 2) + 1)]
                              [std::countr_zero(discriminator | 1U << 31U) / 8];
  const unsigned value_kind =
      std::max(std::min<unsigned>(ByteWidth(value), kValue64),
               static_cast<unsigned>(value == last) * kRepeatedValue);
  const uint8_t control =
      kEntryTables.controls[line_kind][discriminator_kind][value_kind];
  const EntryShape& shape = kEntryTables.shapes[control];
  uint8_t* const discriminator_at = out + shape.discriminator_at;
  uint8_t* const value_at = out + shape.value_at;
  uint8_t* const end = out + shape.size;
  discriminator >>= shape.discriminator_shift;
  *out = control;
  Store(out + 1, line);
  Store(discriminator_at, discriminator);
  Store(value_at, value);
  return end;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_ENTRY_FORMAT_H_
