#include "program/code.h"

#include <elf.h>

#include <algorithm>

#include "base/bytes.h"

namespace slimprof::internal::program {
namespace {

Decoded DecodeAt(const Image& image, const CodeSection& section,
                 Address address) {
  const std::string_view bytes =
      section.bytes.substr(address - section.range.begin);
  return image.file().machine() == EM_X86_64 ? DecodeX86(bytes)
                                             : DecodeAArch64(bytes);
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

// Each straight range that is found is kept and joined with its neighbours, so
// no byte is walked twice.
bool Code::IsLongRangeStraight(Address first, Address last) const {
  const std::scoped_lock lock(runs_mutex_);
  Address begin = first;
  Address at = first;
  for (bool is_straight = true; is_straight && at < last;) {
    const auto run = straight_runs_.lower_bound(at);
    if (run != straight_runs_.end() && run->second <= at) {
      if (run->second <= first && run->first >= last) return true;
      begin = std::min(begin, run->second);
      at = run->first;
      straight_runs_.erase(run);
      continue;
    }
    const Address until =
        run == straight_runs_.end() ? last : std::min(last, run->second);
    is_straight =
        ForEach({at, until}, [&](Address next, Instruction instruction) {
          at = next;
          return RunsOn(next, instruction);
        });
    if (is_straight) at = until;
  }
  if (at > begin) straight_runs_[at] = begin;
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
