#ifndef SLIMPROF_PROGRAM_CODE_H_
#define SLIMPROF_PROGRAM_CODE_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "program/decoder.h"
#include "program/image.h"

namespace slimprof::internal::program {

// An instruction's kind and size in one byte, as Code stores it for each
// address.
struct Instruction {
  Kind kind() const { return static_cast<Kind>(bits & 7U); }
  bool exists() const { return kind() >= Kind::kPlain; }
  bool is_indirect_jump() const { return (bits & kIndirect) != 0; }
  uint32_t size() const { return bits >> 4U; }

  static constexpr uint8_t kIndirect = 8;
  uint8_t bits;
};

// The facts about an instruction that only the control-flow graph needs, and
// that Code therefore does not store.
struct Details {
  std::optional<Address> target;  // Of a direct call, jump or branch.
  bool is_padding;
  bool is_trap;
};

// Where the instructions of an image begin, and what each is. It decodes from
// one symbol to the next when first asked, so the cost follows the samples and
// not the binary. Safe from many threads.
class Code {
 public:
  explicit Code(const Image& image)
      : image_(image), pages_((image.size() / kPageSize) + 1) {}

  // `address` is below the image's size.
  Instruction At(Address address) const {
    const Page* const page =
        pages_[address / kPageSize].load(std::memory_order_acquire);
    const uint8_t bits =
        page == nullptr
            ? 0
            : (*page)[address % kPageSize].load(std::memory_order_relaxed);
    return bits != 0 ? Instruction{bits} : Decode(address);
  }

  // Calls `visit(address, instruction)` for those that begin in `range`, while
  // it returns true.
  template <typename Visit>
  bool ForEach(AddressRange range, Visit visit) const {
    for (Address at = range.begin; at < range.end;) {
      const Instruction instruction = At(at);
      if (instruction.exists() && !visit(at, instruction)) return false;
      at += instruction.exists() ? instruction.size() : 1;
    }
    return true;
  }

  // Whether execution can run from the instruction `first` to `last`.
  bool IsStraight(Address first, Address last) const {
    constexpr Address kLongRange = 1024;
    if (first > last) return false;
    if (last - first > kLongRange) [[unlikely]]
      return IsLongRangeStraight(first, last);
    return ForEach({first, last}, [this](Address at, Instruction instruction) {
      return RunsOn(at, instruction);
    });
  }
  // Whether a kernel may have made a nop of the call or jump there: it does so
  // with calls of __fentry__, and with the jumps of static keys.
  bool MayBeNop(Address address) const;
  // The first address, among those decoded so far, that holds no instruction.
  std::optional<Address> FirstUndecodable() const;
  // The instruction right before, or kOutside.
  Address Previous(Address address) const;
  // Decodes the instruction there again.
  Details DetailsOf(Address address) const;

 private:
  static constexpr Address kPageSize = 4096;
  using Page = std::array<std::atomic<uint8_t>, kPageSize>;

  bool RunsOn(Address address, Instruction instruction) const {
    return instruction.kind() < Kind::kCall || MayBeNop(address);
  }
  bool IsLongRangeStraight(Address first, Address last) const;
  Instruction Decode(Address address) const;
  const CodeSection* SectionOf(Address address) const;
  void Store(Address address, uint8_t bits) const;

  const Image& image_;
  mutable std::vector<std::atomic<Page*>> pages_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Page>> owned_pages_;
  mutable Address undecodable_ = kOutside;
  mutable std::mutex runs_mutex_;
  // Long ranges that are known to run straight through, as a map from end to
  // begin.
  mutable std::map<Address, Address> straight_runs_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_CODE_H_
