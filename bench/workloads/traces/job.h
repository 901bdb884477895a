// The traced program is a loop over jobs. Each file adds some, and each job
// makes its own random input.
#pragma once
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Random = std::minstd_rand;
using Job = std::function<uint64_t(Random&)>;

std::vector<Job>& Jobs();
struct AddJobs {
  AddJobs(std::initializer_list<Job> jobs) {
    Jobs().insert(Jobs().end(), jobs);
  }
};

inline std::string Word(Random& random) {
  std::string word(1 + random() % (random() % 16 ? 8 : 40), ' ');
  for (char& c : word) c = 'a' + random() % 26;
  return word;
}
