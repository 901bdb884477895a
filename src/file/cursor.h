#ifndef SLIMPROF_FILE_CURSOR_H_
#define SLIMPROF_FILE_CURSOR_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/bytes.h"
#include "base/strings.h"
#include "slimprof/common.h"

namespace slimprof::internal {

// Bytes of a file, and how messages refer to them. It owns nothing.
struct Region {
  std::string_view bytes;
  std::string_view file;
  // Where `bytes` lie in the file, or where their compressed form does.
  uint64_t offset = 0;
  bool inflated = false;
};

// The one way to read binary input: every read is checked.
//
// A status for each number would cost more than decoding it, so the first
// failure sticks: it moves the cursor to the end, where every read gives 0.
// Counts are checked against the bytes left, so loops end soon. Check ok()
// before using a value as an index, and status() at the end.
class Cursor {
 public:
  explicit Cursor(const Region& region)
      : region_(region), next_(Begin()), end_(Begin() + region.bytes.size()) {}
  // Reads only [begin, end) of the region, which must lie within it.
  Cursor(const Region& region, size_t begin, size_t end)
      : region_(region), next_(Begin() + begin), end_(Begin() + end) {}

  bool ok() const { return !failed_; }
  // "FILE: byte N: cause", or "FILE: byte N, in WITHIN: cause".
  absl::Status status(std::string_view within = {}) const;

  size_t position() const { return static_cast<size_t>(next_ - Begin()); }
  size_t left() const { return static_cast<size_t>(end_ - next_); }
  bool at_end() const { return next_ == end_; }
  std::string_view rest() const {
    return {reinterpret_cast<const char*>(next_), left()};
  }

  // For a parser that reads plain numbers through a pointer of its own, and
  // comes back here for every other case.
  const uint8_t* next() const { return next_; }
  const uint8_t* end() const { return end_; }
  const Region& region() const { return region_; }
  void MoveTo(const uint8_t* next) { next_ = failed_ ? end_ : next; }

  // `what` is a noun phrase for the error, such as "a line offset".
  uint64_t Uleb(const char* what) {
    if (next_ != end_ && *next_ < 0x80) [[likely]]
      return *next_++;
    if (left() < 8) [[unlikely]]
      return LongUleb(what);
    // Up to four bytes without a branch on the length, which is hard to guess.
    const auto word = Load<uint32_t>(next_);
    const uint32_t stops = ~word & 0x80808080U;
    if (stops == 0) [[unlikely]]
      return LongUleb(what);
    next_ += (std::countr_zero(stops) + 1) / 8;
    uint32_t bits = word & (stops ^ (stops - 1));
    bits = (bits & 0x007f007fU) | (bits & 0x7f007f00U) >> 1U;
    return (bits & 0x3fffU) | (bits & 0x3fff0000U) >> 2U;
  }
  // Also fails if the value is above `max`.
  uint64_t Uleb(const char* what, uint64_t max) {
    const uint8_t* start = next_;
    const uint64_t value = Uleb(what);
    if (value <= max) [[likely]]
      return value;
    return TooLarge(start, what, value, max);
  }
  int64_t Sleb(const char* what);

  uint32_t Uleb32(const char* what) {
    return static_cast<uint32_t>(Uleb(what, 0xffffffff));
  }
  // An index into a table of `size` entries.
  uint32_t UlebIndex(const char* what, size_t size) {
    const size_t start = position();
    return CheckIndex(start, what, Uleb(what), size);
  }
  uint32_t CheckIndex(size_t start, const char* what, uint64_t index,
                      size_t size) {
    if (index < size) [[likely]]
      return static_cast<uint32_t>(index);
    return OutsideTable(start, what, index, size);
  }
  // A count of things that each take at least `min_bytes` of what is left.
  size_t UlebCount(const char* what, size_t min_bytes) {
    const size_t start = position();
    return CheckCount(start, what, Uleb(what), min_bytes);
  }
  // The check of UlebCount(), for a count that was read at `start`.
  size_t CheckCount(size_t start, const char* what, uint64_t count,
                    size_t min_bytes) {
    if (count <= left() / min_bytes) [[likely]]
      return count;
    return TooMany(start, what, count);
  }

  // Little-endian.
  uint8_t U8(const char* what) { return Fixed<uint8_t>(what); }
  uint16_t U16(const char* what) { return Fixed<uint16_t>(what); }
  uint32_t U32(const char* what) { return Fixed<uint32_t>(what); }
  uint64_t U64(const char* what) { return Fixed<uint64_t>(what); }
  std::string_view Take(uint64_t size, const char* what) {
    if (size > left()) [[unlikely]] {
      Truncated(position(), what);
      return {};
    }
    next_ += size;
    return {reinterpret_cast<const char*>(next_ - size), size};
  }
  // Up to a NUL, which it skips; at most kMaxNameBytes.
  std::string_view String(const char* what) {
    const size_t size = rest().substr(0, kMaxNameBytes + 1).find('\0');
    if (size == std::string_view::npos) [[unlikely]]
      return BadString(what);
    const std::string_view text = rest().substr(0, size);
    next_ += size + 1;
    return text;
  }

  // Records a failure, unless there already is one.
  void Fail(size_t position, const auto&... cause) {
    Stop(position, Cat(cause...));
  }
  // Fails if any bytes are left.
  void ExpectEnd(const char* what);

 private:
  const uint8_t* Begin() const {
    return reinterpret_cast<const uint8_t*>(region_.bytes.data());
  }
  template <typename T>
  T Fixed(const char* what) {
    const std::string_view bytes = Take(sizeof(T), what);
    return bytes.empty() ? 0 : Load<T>(bytes.data());
  }
  void Stop(size_t position, std::string cause);
  uint64_t LongUleb(const char* what);
  uint64_t TooLarge(const uint8_t* start, const char* what, uint64_t value,
                    uint64_t max);
  uint32_t OutsideTable(size_t start, const char* what, uint64_t index,
                        size_t size);
  std::string_view BadString(const char* what);
  void Truncated(size_t start, const char* what);
  size_t TooMany(size_t start, const char* what, uint64_t count);

  Region region_;
  const uint8_t* next_;
  const uint8_t* end_;
  bool failed_ = false;
  size_t failure_position_ = 0;
  std::string cause_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_CURSOR_H_
