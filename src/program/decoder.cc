#include "program/decoder.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <string>

#include "base/bytes.h"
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

// The opcode's map is 0 unless the encoding is a regular one.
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

// The length of an instruction with VEX or EVEX, or of the maps 0F 38 and 0F
// 3A, or 0 for any other bytes. These encodings are regular, and none of them
// branches.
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

// An instruction with APX's prefix REX2, as it would be without APX's
// registers.
struct WithoutRex2 {
  std::string bytes;
  uint32_t shorter_by;
  bool is_absolute_jump;  // JMPABS, which is as long as the load in `bytes`.
};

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

Decoded DecodeWithZydis(std::string_view bytes) {
  static const ZydisDecoder kDecoder = [] {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64,
                     ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    return decoder;
  }();
  // A jump may skip a lock prefix, so that counts as an instruction.
  if (bytes.starts_with('\xf0') || bytes.starts_with("\xf2\xf0") ||
      bytes.starts_with("\xf3\xf0"))
    return {Kind::kPlain};
  ZydisDecodedInstruction instruction;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
          &kDecoder, nullptr, bytes.data(), bytes.size(), &instruction)))
    return {};
  Decoded decoded{Kind::kPlain, instruction.length};
  const auto& immediate = instruction.raw.imm[0];
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
      decoded.kind = Kind::kCall;
      break;
    case ZYDIS_MNEMONIC_NOP:
      decoded.is_padding = true;
      break;
    case ZYDIS_MNEMONIC_INT3:
      decoded.is_padding = decoded.is_trap = true;
      break;
    case ZYDIS_MNEMONIC_UD2:
      decoded.is_trap = true;
      break;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
      return {Kind::kReturn, instruction.length};
    case ZYDIS_MNEMONIC_JMP:
      decoded.indirect = immediate.is_relative == 0;
      decoded.kind = decoded.indirect ? Kind::kBranch : Kind::kJump;
      break;
    default:
      if (immediate.is_relative != 0) decoded.kind = Kind::kBranch;
  }
  if (immediate.is_relative != 0)
    decoded.distance = instruction.length + immediate.value.s;
  return decoded;
}

}  // namespace

Decoded DecodeX86(std::string_view bytes) {
  if (const Decoded known = DecodeWithZydis(bytes); known.kind != Kind::kInside)
    return known;
  // The instruction may be newer than Zydis 4.0.
  if (const uint32_t size = LengthByEncoding(bytes); size != 0)
    return {Kind::kPlain, size};
  const std::optional<WithoutRex2> old = RemoveRex2(bytes);
  Decoded decoded = old ? DecodeWithZydis(old->bytes) : Decoded();
  if (decoded.kind == Kind::kInside) return decoded;
  decoded.size += old->shorter_by;
  if (decoded.distance) *decoded.distance += old->shorter_by;
  if (old->is_absolute_jump) decoded.kind = Kind::kJump;
  return decoded;
}

// Every word counts as an instruction, so later extensions need no change here.
Decoded DecodeAArch64(std::string_view bytes) {
  if (bytes.size() < 4) return {};
  const auto word = Load<uint32_t>(bytes.data());
  const auto distance = [word](unsigned low_bit, unsigned bits) {
    return int64_t{static_cast<int32_t>(word << (32 - low_bit - bits)) >>
                   (32 - bits)} *
           4;
  };
  if (word >> 26U == 0x25)
    return {Kind::kCall, 4, false, distance(0, 26)};  // bl
  if (word >> 26U == 0x05)
    return {Kind::kJump, 4, false, distance(0, 26)};         // b
  if (word >> 24U == 0x54 || (word >> 25U & 0x3fU) == 0x1a)  // b.cond, cbz
    return {Kind::kBranch, 4, false, distance(5, 19)};
  if ((word >> 25U & 0x3fU) == 0x1b)
    return {Kind::kBranch, 4, false, distance(5, 14)};  // tbz
  if ((word >> 25U & 0x3fU) == 0x3a)
    return {Kind::kBranch, 4, false, distance(5, 9)};  // cbge and its kin
  if (word >> 25U == 0x6b) {
    // With or without pointer authentication.
    const uint32_t operation = word >> 21U & 7U;
    if (operation == 0) return {Kind::kBranch, 4, true};  // br
    if (operation == 1) return {Kind::kCall, 4};          // blr
    if (operation == 2 || operation == 4)
      return {Kind::kReturn, 4};  // ret, eret
  }
  if (word >> 22U == 0x154) return {Kind::kReturn, 4};  // retaasppc, retabsppc
  return {.kind = Kind::kPlain,
          .size = 4,
          .is_padding = word == 0xd503201f,  // nop
          .is_trap = word >> 21U == 0x6a1};  // brk
}

}  // namespace slimprof::internal::program
