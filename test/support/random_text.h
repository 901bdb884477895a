// Seeded random profiles in text, made without the library.

#ifndef SLIMPROF_TEST_SUPPORT_RANDOM_TEXT_H_
#define SLIMPROF_TEST_SUPPORT_RANDOM_TEXT_H_

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace slimprof::test {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t Below(uint64_t limit) { return engine_() % limit; }
  bool OneIn(uint64_t chances) { return Below(chances) == 0; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

struct TextShape {
  bool contexts = false;
  // Every node gets a checksum that follows from its name.
  bool probes = false;
  bool attributes = false;
  bool vtables = false;
  int functions = 12;
  int names = 16;
  // No line offset looks wrapped, and counts are far below 2^32.
  bool plausible = false;
};

// The name with this number: a mix of C, mangled and suffixed ones.
std::string RandomName(uint64_t number);

// Entries come unsorted and may repeat, but LLVM 22 reads them without loss.
std::string RandomText(Dice& dice, const TextShape& shape);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_RANDOM_TEXT_H_
