#include "part.h"

std::vector<Case>& Cases() {
  static std::vector<Case> cases;
  return cases;
}
volatile uint64_t sink;

// Like one test of a suite: a few cases, each repeated a few times.
int main(int, char** argv) {
  Random random(std::stoull(argv[1]));
  for (int picks = 2 + random() % 10; picks > 0; --picks) {
    const Case& chosen = Cases()[random() % Cases().size()];
    for (int times = 1 + random() % 4; times > 0; --times) try {
        sink = chosen(random);
      } catch (const std::exception& error) {
        sink = error.what()[0];
      }
  }
}
