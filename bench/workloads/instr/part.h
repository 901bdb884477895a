// Each part of the program adds some cases, and each case makes its own random
// input.
#pragma once
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Random = std::mt19937_64;
using Case = std::function<uint64_t(Random&)>;
std::vector<Case>& Cases();
struct Register {
  Register(std::initializer_list<Case> cases) {
    Cases().insert(Cases().end(), cases);
  }
};
inline std::string Word(Random& random) {
  std::string word(1 + random() % (random() % 8 ? 9 : 200), ' ');
  for (char& c : word) c = 'a' + random() % 26;
  return word;
}
