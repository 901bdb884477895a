#include "program/decoder.h"

#include <algorithm>

#include "file/cursor.h"

namespace slimprof::internal::program {
namespace {

constexpr size_t kLongestX86 = 15;

size_t CountPrefixes(std::string_view bytes) {
  return std::min(
      bytes.find_first_not_of("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3"),
      bytes.size());
}

struct Opcode {
  unsigned map = 0;
  bool has_16_bit_operands = false;
  uint8_t byte = 0;
};

// Its map is 0 unless the encoding is a regular one.
Opcode ReadOpcode(Cursor& in) {
  const auto next = [&in] { return in.U8("an instruction"); };
  Opcode opcode;
  unsigned first = next();
  if (first == 0xc5) {
    next();
    opcode.map = 1;
  } else if (first == 0xc4) {
    const unsigned map = next() & 0x1fU;
    next();
    opcode.map = map <= 3 || map == 5 || map == 7 ? map : 0;
  } else if (first == 0x62) {
    opcode.map = next() & 7U;
    opcode.has_16_bit_operands = (next() & 0x83U) == 1;  // Not W, and 66.
    next();
  } else {
    if (first >> 4U == 4) first = next();  // REX
    const unsigned escape = first == 0x0f ? next() : 0;
    opcode.map = escape == 0x38 ? 2 : escape == 0x3a ? 3 : 0;
  }
  opcode.byte = next();
  return opcode;
}

size_t SizeOfImmediate(Opcode opcode, unsigned extension) {
  const auto is_one_of = [&opcode](std::string_view bytes) {
    return bytes.find(static_cast<char>(opcode.byte)) != std::string_view::npos;
  };
  switch (opcode.map) {
    case 1:
      return is_one_of("\x70\x71\x72\x73\xc2\xc4\xc5\xc6") ? 1 : 0;
    case 3:
      return 1;
    case 4:  // APX's forms of the old arithmetic. Of F6 and F7, only tests.
      if (is_one_of("\xf6\xf7") && extension > 1) return 0;
      if (is_one_of("\x69\x81\xf7")) return opcode.has_16_bit_operands ? 2 : 4;
      return is_one_of("\x24\x2c\x6b\x80\x83\xc0\xc1\xf6") ? 1 : 0;
    case 7:
      return 4;
    default:
      return 0;
  }
}

}  // namespace

uint32_t LengthByEncoding(std::string_view bytes) {
  bytes = bytes.substr(0, kLongestX86);
  Cursor in({bytes}, CountPrefixes(bytes), bytes.size());
  const Opcode opcode = ReadOpcode(in);
  const unsigned modrm = in.U8("an operand");
  const unsigned mode = modrm >> 6U;
  unsigned base = modrm & 7U;
  if (mode != 3 && base == 4) base = in.U8("an operand") & 7U;  // SIB
  const bool is_wide = mode == 2 || (mode == 0 && base == 5);
  in.Take(is_wide ? 4 : mode == 1 ? 1 : 0, "a displacement");
  in.Take(SizeOfImmediate(opcode, modrm >> 3U & 7U), "an immediate");
  return in.ok() && opcode.map != 0 ? static_cast<uint32_t>(in.position()) : 0;
}

std::optional<WithoutRex2> RemoveRex2(std::string_view bytes) {
  bytes = bytes.substr(0, kLongestX86);
  const size_t at = CountPrefixes(bytes);
  if (at + 2 >= bytes.size() || bytes[at] != '\xd5') return std::nullopt;
  const auto payload = static_cast<uint8_t>(bytes[at + 1]);
  const bool is_map_1 = (payload & 0x80U) != 0;
  WithoutRex2 old{std::string(bytes), is_map_1 ? 0U : 1U,
                  !is_map_1 && bytes[at + 2] == '\xa1'};
  old.bytes.replace(at, 2, is_map_1 ? "\x40\x0f" : "\x40");
  old.bytes[at] = static_cast<char>(0x40U | (payload & 0x0fU));  // REX
  return old;
}

}  // namespace slimprof::internal::program
