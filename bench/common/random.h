// Seeded numbers from integer arithmetic alone, so that they are the same on
// every machine. The standard distributions promise no such thing.
#ifndef SLIMPROF_BENCH_COMMON_RANDOM_H_
#define SLIMPROF_BENCH_COMMON_RANDOM_H_

#include <cstdint>

namespace slimprof::bench {

// SplitMix64's step: a bijection whose output bits all depend on every input.
constexpr uint64_t Scramble(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
  return x ^ (x >> 31U);
}

// A hash of integers, in which their order matters.
template <typename... Values>
constexpr uint64_t Mix(Values... values) {
  uint64_t hash = 0;
  ((hash = Scramble(hash ^ static_cast<uint64_t>(values))), ...);
  return hash;
}

// Never draw twice in one expression: compilers differ in the order.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() { return Scramble(state_ += 0xd1b54a32d192ed03); }
  // In [0, limit), or 0 if `limit` is.
  uint64_t Below(uint64_t limit) {
    return static_cast<uint64_t>((__uint128_t{Next()} * limit) >> 64U);
  }
  bool Chance(uint32_t percent) { return Below(100) < percent; }

 private:
  uint64_t state_;
};

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_COMMON_RANDOM_H_
