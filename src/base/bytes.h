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

inline void AppendUleb(std::string& out, uint64_t value) {
  std::array<char, kMaxUlebBytes> bytes;
  const char* end = PutUleb(bytes.data(), value);
  out.append(bytes.data(), static_cast<size_t>(end - bytes.data()));
}

template <typename T>
void AppendFixed(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// The bytes that `value` needs: none for 0.
constexpr unsigned ByteWidth(uint64_t value) {
  return (static_cast<unsigned>(std::bit_width(value)) + 7) / 8;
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
