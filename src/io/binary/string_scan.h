// Finds and compares C strings 64 bytes at a time. Opening a large profile is
// mostly this, and a call of strlen() and one of memcmp() for each name would
// mispredict more than they work.

#ifndef SLIMPROF_IO_BINARY_STRING_SCAN_H_
#define SLIMPROF_IO_BINARY_STRING_SCAN_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>

// For code that runs only if CanScanStrings().
#define SLIMPROF_AVX2 gnu::target("avx2,bmi,popcnt")

namespace slimprof::internal {

inline bool CanScanStrings() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

[[SLIMPROF_AVX2]] inline uint64_t EqualHalf(const char* a, const char* b) {
  return static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(
      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(a)),
      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b)))));
}

// A bit for each of 64 bytes that is equal in `a` and `b`.
[[SLIMPROF_AVX2]] inline uint64_t EqualBytes(const char* a, const char* b) {
  return EqualHalf(a, b) | EqualHalf(a + 32, b + 32) << 32U;
}

// The positions of the NUL bytes in a chunk.
class ChunkEnds {
 public:
  static constexpr size_t kChunkBytes = 1024;
  // The chunk and this much more must be readable.
  static constexpr size_t kAhead = 8192;

  [[SLIMPROF_AVX2]] explicit ChunkEnds(const char* chunk) {
    static constexpr std::array<char, 64> kZeros = {};
    size_t size = 0;
    for (unsigned at = 0; at < kChunkBytes; at += 64) {
      __builtin_prefetch(chunk + at + kAhead, 0, 2);
      uint64_t bits = EqualBytes(chunk + at, kZeros.data());
      unsigned* out = &ends_[size];
      size += std::popcount(bits);
      do {  // Three at a time, since a block seldom has more.
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i, bits &= bits - 1)
          *out++ = at + static_cast<unsigned>(_tzcnt_u64(bits));
      } while (bits != 0);
    }
    size_ = size;
  }

  const unsigned* begin() const { return ends_.data(); }
  const unsigned* end() const { return ends_.data() + size_; }

 private:
  std::array<unsigned, kChunkBytes + 2> ends_;
  size_t size_;
};

// Whether `a` comes before `b`, which has `b_size` bytes. May read 128 more.
[[SLIMPROF_AVX2]] inline bool ComesBefore(const char* a, const char* b,
                                          size_t b_size) {
  size_t shared = 0;
  for (size_t more = 128; more == 128 && shared < b_size; shared += more) {
    const uint64_t low = _tzcnt_u64(~EqualBytes(a + shared, b + shared));
    const uint64_t high =
        _tzcnt_u64(~EqualBytes(a + shared + 64, b + shared + 64));
    more = low + (high & -(low / 64));
  }
  return shared < b_size &&
         static_cast<uint8_t>(a[shared]) < static_cast<uint8_t>(b[shared]);
}

}  // namespace slimprof::internal

#endif  // __x86_64__

#endif  // SLIMPROF_IO_BINARY_STRING_SCAN_H_
