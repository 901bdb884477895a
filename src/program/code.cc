#include "program/code.h"

#include <Zydis/Zydis.h>
#include <elf.h>

#include <algorithm>

#include "base/bytes.h"
#include "program/decoder.h"

namespace slimprof::internal::program {
namespace {

struct Decoded {
  Kind kind = Kind::kInside;
  uint32_t size = 1;
  bool indirect = false;
  std::optional<int64_t> distance = {};  // From its first byte to its target.
  bool is_padding = false;
  bool is_trap = false;
};

Decoded DecodeX86(std::string_view bytes) {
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

Decoded DecodeNewX86(std::string_view bytes) {
  if (const uint32_t size = LengthByEncoding(bytes); size != 0)
    return {Kind::kPlain, size};
  const std::optional<WithoutRex2> old = RemoveRex2(bytes);
  Decoded decoded = old ? DecodeX86(old->bytes) : Decoded();
  if (decoded.kind == Kind::kInside) return decoded;
  decoded.size += old->shorter_by;
  if (decoded.distance) *decoded.distance += old->shorter_by;
  if (old->is_absolute_jump) decoded.kind = Kind::kJump;
  return decoded;
}

// Every word is an instruction, so that later extensions need nothing here.
Decoded DecodeArm(std::string_view bytes) {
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

Decoded DecodeAt(const Image& image, const CodeSection& section,
                 Address address) {
  const std::string_view bytes =
      section.bytes.substr(address - section.range.begin);
  if (image.file().machine() != EM_X86_64) return DecodeArm(bytes);
  const Decoded known = DecodeX86(bytes);
  return known.kind != Kind::kInside ? known : DecodeNewX86(bytes);
}

}  // namespace

const CodeSection* Code::SectionOf(Address address) const {
  const std::span<const CodeSection> sections = image_.sections();
  const auto after = std::ranges::upper_bound(
      sections, address, {},
      [](const CodeSection& section) { return section.range.begin; });
  return after != sections.begin() && address < after[-1].range.end ? &after[-1]
                                                                    : nullptr;
}

void Code::Store(Address address, uint8_t bits) const {
  std::atomic<Page*>& slot = pages_[address / kPageSize];
  Page* page = slot.load(std::memory_order_relaxed);
  if (page == nullptr) {
    page = owned_pages_.emplace_back(std::make_unique<Page>()).get();
    slot.store(page, std::memory_order_release);
  }
  (*page)[address % kPageSize].store(bits, std::memory_order_relaxed);
}

Instruction Code::Decode(Address address) const {
  const std::scoped_lock lock(mutex_);
  const Page* const page =
      pages_[address / kPageSize].load(std::memory_order_relaxed);
  if (page != nullptr && (*page)[address % kPageSize] != 0)
    return {(*page)[address % kPageSize]};
  const CodeSection* const section = SectionOf(address);
  const std::span<const CodeSymbol> symbols =
      section == nullptr ? std::span<const CodeSymbol>()
                         : image_.SymbolsIn(section->range);
  const auto after =
      std::ranges::upper_bound(symbols, address, {}, &CodeSymbol::address);
  Instruction found{static_cast<uint8_t>(Kind::kNotCode)};
  if (after == symbols.begin()) {
    Store(address, found.bits);
    return found;
  }
  const Address end =
      after == symbols.end() ? section->range.end : after->address;
  for (Address at = after[-1].address; at < end;) {
    const Decoded decoded = DecodeAt(image_, *section, at);
    if (decoded.kind == Kind::kInside)
      undecodable_ = std::min(undecodable_, at);
    const Address next = std::min(at + decoded.size, end);
    auto bits = static_cast<uint8_t>(
        static_cast<uint32_t>(decoded.kind) | (next - at) << 4U |
        (decoded.indirect ? Instruction::kIndirect : 0U));
    for (; at < next; ++at, bits = static_cast<uint8_t>(Kind::kInside)) {
      Store(at, bits);
      if (at == address) found.bits = bits;
    }
  }
  return found;
}

std::optional<Address> Code::FirstUndecodable() const {
  const std::scoped_lock lock(mutex_);
  return undecodable_ == kOutside ? std::nullopt : std::optional(undecodable_);
}

bool Code::MayBeNop(Address address) const {
  if (At(address).kind() == Kind::kJump) return image_.IsStaticKey(address);
  constexpr Address kCallSize = 5;
  const CodeSection& section = *SectionOf(address);
  const std::string_view call =
      section.bytes.substr(address - section.range.begin, kCallSize);
  if (image_.file().machine() != EM_X86_64 || call.size() != kCallSize ||
      call[0] != '\xe8')
    return false;
  const Address target = address + kCallSize + Load<uint32_t>(&call[1]);
  return target != kOutside &&
         std::ranges::any_of(image_.SymbolsIn({target, target + 1}),
                             [](const CodeSymbol& symbol) {
                               return std::string_view(symbol.name) ==
                                      "__fentry__";
                             });
}

// No byte is walked twice, since what is found straight is kept, and joined
// with its neighbours.
bool Code::IsLongRangeStraight(Address first, Address last) const {
  const std::scoped_lock lock(runs_mutex_);
  Address begin = first;
  Address at = first;
  for (bool is_open = true; is_open && at < last;) {
    const auto run = runs_.lower_bound(at);
    if (run != runs_.end() && run->second <= at) {
      if (run->second <= first && run->first >= last) return true;
      begin = std::min(begin, run->second);
      at = run->first;
      runs_.erase(run);
      continue;
    }
    const Address until =
        run == runs_.end() ? last : std::min(last, run->second);
    is_open = ForEach({at, until}, [&](Address next, Instruction instruction) {
      at = next;
      return RunsOn(next, instruction);
    });
    if (is_open) at = until;
  }
  if (at > begin) runs_[at] = begin;
  return at >= last;
}

Address Code::Previous(Address address) const {
  constexpr Address kLongest = 15;
  for (Address back = 1; back <= std::min(address, kLongest); ++back) {
    if (At(address - back).exists()) return address - back;
  }
  return kOutside;
}

Details Code::DetailsOf(Address address) const {
  const Decoded decoded = DecodeAt(image_, *SectionOf(address), address);
  Details details{{}, decoded.is_padding, decoded.is_trap};
  if (decoded.distance)
    details.target = static_cast<Address>(address + *decoded.distance);
  return details;
}

}  // namespace slimprof::internal::program
