#include "storage/tree/entry_format.h"

#include <utility>

namespace slimprof::internal {
namespace {

struct Kinds {
  unsigned line;
  unsigned discriminator;
  unsigned value;
};

constexpr EntryShape ShapeOf(Kinds kinds) {
  constexpr std::array<uint8_t, 7> kDiscriminatorBytes = {0, 0, 1, 1, 2, 1, 4};
  constexpr std::array<uint8_t, 7> kSkippedBytes = {0, 0, 0, 1, 0, 3, 0};
  constexpr std::array<uint8_t, 7> kValueBytes = {0, 1, 2, 3, 4, 8, 0};
  const unsigned line = kinds.line < kLine8 ? 0 : 1U << (kinds.line - kLine8);
  const unsigned discriminator = kDiscriminatorBytes[kinds.discriminator];
  const unsigned skipped = kSkippedBytes[kinds.discriminator];
  const unsigned value = kValueBytes[kinds.value];
  const auto byte = [](unsigned number) {
    return static_cast<uint8_t>(number);
  };
  return {.value_mask = kByteMasks[value],
          .repeat_mask = kByteMasks[kinds.value == kRepeatedValue ? 8 : 0],
          .line_mask = static_cast<uint32_t>(kByteMasks[line]),
          .discriminator_mask =
              static_cast<uint32_t>(kByteMasks[discriminator] << (8 * skipped)),
          .bare_line = byte(line == 0 ? kinds.line : 0),
          .bare_discriminator =
              byte(kinds.discriminator == kDiscriminatorOne ? 1 : 0),
          .discriminator_word_at = static_cast<int8_t>(1 + line - skipped),
          .discriminator_at = byte(1 + line),
          .discriminator_shift = byte(8 * skipped),
          .value_at = byte(1 + line + discriminator),
          .size = byte(1 + line + discriminator + value)};
}

// Whether a field in `wide` can hold whatever one in `narrow` can. A field is
// the bits that it stores, or else the one number that it stands for.
constexpr bool Holds(uint32_t wide_mask, uint32_t wide_bare,
                     uint32_t narrow_mask, uint32_t narrow_bare) {
  return wide_mask == 0 ? narrow_mask == 0 && narrow_bare == wide_bare
                        : ((narrow_mask | narrow_bare) & ~wide_mask) == 0;
}

constexpr bool Holds(const EntryShape& wide, const EntryShape& narrow) {
  return (narrow.repeat_mask != 0
              ? (wide.repeat_mask | wide.value_mask) == ~uint64_t{0}
              : wide.repeat_mask == 0 &&
                    narrow.value_mask <= wide.value_mask) &&
         Holds(wide.line_mask, wide.bare_line, narrow.line_mask,
               narrow.bare_line) &&
         Holds(wide.discriminator_mask, wide.bare_discriminator,
               narrow.discriminator_mask, narrow.bare_discriminator);
}

// A byte cannot name every combination. A discriminator mostly stays on or near
// the line before, so it gets few line steps; few counts need over 32 bits.
constexpr std::array<EntryShape, 256> ChooseShapes() {
  // By discriminator kind.
  constexpr std::array<unsigned, 7> kBareLines = {
      kMaxBareLine + 1, 4, 5, 3, 3, 1, 1};
  std::array<EntryShape, 256> shapes = {};
  size_t count = 0;
  for (const unsigned value : {0U, 1U, 2U, 3U, 4U, unsigned{kRepeatedValue}}) {
    for (unsigned kind = 0; kind < kBareLines.size(); ++kind) {
      for (unsigned line = 0; line < kBareLines[kind]; ++line)
        shapes[count++] = ShapeOf({line, kind, value});
      shapes[count++] = ShapeOf({kLine8, kind, value});
    }
    for (const unsigned kind : {kNoDiscriminator, kTwoBytes, kFourBytes})
      shapes[count++] = ShapeOf({kLine16, kind, value});
  }
  for (const unsigned kind : {kNoDiscriminator, kTwoBytes, kFourBytes}) {
    for (const unsigned line : {0U, unsigned{kLine8}, unsigned{kLine16}})
      shapes[count++] = ShapeOf({line, kind, kValue64});
  }
  shapes[count] = ShapeOf({kLine32, kFourBytes, kValue64});
  return shapes;
}

constexpr DiscriminatorKind KindOf(unsigned bits, unsigned lowest_byte) {
  if (bits <= 1) return bits == 0 ? kNoDiscriminator : kDiscriminatorOne;
  if (bits <= 8) return kFirstByte;
  if (bits <= 16) return lowest_byte == 1 ? kSecondByte : kTwoBytes;
  return lowest_byte == 3 ? kFourthByte : kFourBytes;
}

constexpr std::array<EntryShape, 256> kShapes = ChooseShapes();

// A constant for each line kind, since a compiler limits the steps of one.
template <unsigned kLine>
constexpr auto kControlsOfLine = [] {
  std::array<std::array<uint8_t, 8>, 8> controls = {};
  for (unsigned discriminator = 0; discriminator <= kFourBytes;
       ++discriminator) {
    for (unsigned value = 0; value <= kRepeatedValue; ++value) {
      const EntryShape wanted = ShapeOf({kLine, discriminator, value});
      const EntryShape* best = &kShapes.back();
      for (const EntryShape& shape : kShapes) {
        if (shape.size < best->size && Holds(shape, wanted)) best = &shape;
      }
      controls[discriminator][value] =
          static_cast<uint8_t>(best - kShapes.data());
    }
  }
  return controls;
}();

template <unsigned... kLines>
constexpr EntryTables MakeTables(
    std::integer_sequence<unsigned, kLines...> /*lines*/) {
  static_assert(kShapes.back().size == kMaxEntrySize);
  EntryTables tables{kShapes, {kControlsOfLine<kLines>...}, {}};
  for (unsigned bits = 0; bits <= 32; ++bits) {
    for (unsigned lowest_byte = 0; lowest_byte < 4; ++lowest_byte)
      tables.discriminator_kinds[bits][lowest_byte] = KindOf(bits, lowest_byte);
  }
  return tables;
}

}  // namespace

constinit const EntryTables kEntryTables =
    MakeTables(std::make_integer_sequence<unsigned, kLine32 + 1>());

}  // namespace slimprof::internal
