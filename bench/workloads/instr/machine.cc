// An interpreter: call sites with hundreds of targets, and copies of many
// sizes.
#include <cstring>
#include <memory>
#include <utility>

#include "part.h"

struct Step {
  virtual ~Step() = default;
  virtual uint64_t Run(uint64_t value, char* memory) const = 0;
  const Step* next = nullptr;
};
template <int N>
struct StepOf : Step {
  uint64_t Run(uint64_t value, char* memory) const override {
    if (value % (N + 2) < 2) std::memmove(memory + N, memory, value % (N + 9));
    value = (value ^ value >> 29) * (2 * N + 1) + 1;
    return next && value % 4 ? next->Run(value, memory) : value;
  }
};
template <int... N>
std::unique_ptr<Step> Make(size_t kind, std::integer_sequence<int, N...>) {
  static constexpr std::unique_ptr<Step> (*kMakers[])() = {
      []() -> std::unique_ptr<Step> {
        return std::make_unique<StepOf<N>>();
      }...};
  return kMakers[kind % sizeof...(N)]();
}
static uint64_t Interpret(Random& random) {
  std::vector<std::unique_ptr<Step>> steps;
  const size_t first = random() % 300, range = 4 + random() % 40;
  const auto kinds = std::make_integer_sequence<int, 300>();
  for (int n = 0; n < 200; ++n)
    steps.push_back(Make(first + random() % range, kinds));
  for (size_t n = 1; n < steps.size(); ++n)
    steps[n]->next = steps[random() % n].get();
  char memory[1024] = {};
  uint64_t value = 0;
  for (auto& step : steps) value += step->Run(random(), memory);
  return value;
}
static Register cases{Interpret, Interpret, Interpret};
