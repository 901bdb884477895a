// Numbers in byte buffers. Nothing here checks bounds: input from files goes
// through Cursor.
#ifndef SLIMPROF_BASE_BYTES_H_
#define SLIMPROF_BASE_BYTES_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace slimprof::internal {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kMaxUlebBytes = 10;

template <typename T>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void Store(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// Entry n has the low n bytes set.
inline constexpr std::array<uint64_t, 9> kByteMasks = [] {
  std::array<uint64_t, 9> masks{};
  for (size_t i = 1; i < masks.size(); ++i)
    masks[i] = masks[i - 1] << 8U | 0xff;
  return masks;
}();

// Returns the end of what it wrote.
template <typename Byte>
Byte* PutUleb(Byte* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7U) *out++ = static_cast<Byte>(value | 0x80U);
  *out++ = static_cast<Byte>(value);
  return out;
}

// Advances `in`.
inline uint64_t GetUleb(const uint8_t*& in) {
  uint64_t value = *in++;
  if (value < 0x80) [[likely]]
    return value;
  value &= 0x7fU;
  for (unsigned shift = 7;; shift += 7) {
    const uint64_t byte = *in++;
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return value;
  }
}

inline constexpr uint64_t kUlebFlags = 0x8080808080808080;

// Joins the low 7 bits of each byte.
constexpr uint64_t JoinUlebBits(uint64_t bits) {
  bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1U;
  bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2U;
  return (bits & 0x0fffffff) | (bits & 0x0fffffff00000000) >> 4U;
}

// The number that `word`, loaded from `in`, begins with, without a branch.
// Advances `in`, by 8 bytes at most.
inline uint64_t TakeWordUleb(uint64_t word, const uint8_t*& in) {
  const uint64_t stops = (~word & kUlebFlags) | uint64_t{1} << 63U;
  in += (std::countr_zero(stops) + 1) / 8;
  return JoinUlebBits(word & (stops ^ (stops - 1)));
}

// As PutUleb(), for counts, whose length is hard to predict. It touches 8
// bytes, however few the number has.
template <typename Byte>
[[gnu::always_inline]] inline Byte* PutWordUleb(Byte* out, uint64_t value) {
  if (value >> 56U != 0) [[unlikely]]
    return PutUleb(out, value);
  const unsigned more =
      (63U - static_cast<unsigned>(std::countl_zero(value | 1U))) / 7;
  uint64_t bits = (value & 0x0fffffff) | (value << 4U & 0x0fffffff00000000);
  bits = (bits & 0x00003fff00003fff) | (bits << 2U & 0x3fff00003fff0000);
  bits = (bits & 0x007f007f007f007f) | (bits << 1U & 0x7f007f007f007f00);
  Store(out, bits | (kUlebFlags & ((uint64_t{1} << (8 * more)) - 1)));
  return out + more + 1;
}

inline void AppendUleb(std::string& out, uint64_t value) {
  std::array<char, kMaxUlebBytes> bytes;
  const char* end = PutUleb(bytes.data(), value);
  out.append(bytes.data(), static_cast<size_t>(end - bytes.data()));
}

template <typename T>
void AppendFixed(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// The empty statement keeps GCC from dropping the calls of a function that only
// prefetches.
[[gnu::always_inline]] inline void PrefetchLine(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// All of a text of up to two cache lines, and else its ends and its middle.
inline void PrefetchText(std::string_view text) {
  PrefetchLine(text.data());
  PrefetchLine(text.data() + (text.size() / 2));
  PrefetchLine(text.data() + text.size());
}

// For a scan through `rest`: the processor does not fetch across pages by
// itself.
[[gnu::always_inline]] inline void PrefetchAhead(std::string_view rest) {
  constexpr size_t kAhead = 4096;
  if (rest.size() < 2 * kAhead) return;
  __builtin_prefetch(rest.data() + kAhead, 0, 2);
  __builtin_prefetch(rest.data() + kAhead + 64, 0, 2);
}

// The bytes that `value` needs: none for 0.
constexpr unsigned ByteWidth(uint64_t value) {
  // Without the test for 0 that std::bit_width() needs on x86-64.
  return ((71U - static_cast<unsigned>(std::countl_zero(value | 1U))) / 8) -
         (value == 0 ? 1 : 0);
}

// One step of a hash over words. Unlike absl::Hash it is the same in every
// process, which keeps memory figures repeatable.
inline uint64_t MixHash(uint64_t hash, uint64_t word) {
  const __uint128_t product =
      __uint128_t{hash ^ word ^ 0xa0761d6478bd642f} * 0x9e3779b97f4a7c15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_BYTES_H_
