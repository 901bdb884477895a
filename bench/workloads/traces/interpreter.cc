// Virtual calls with many targets, tail calls, and sorting by many comparators.
#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>

#include "job.h"

namespace {

struct Scope {
  std::map<uint64_t, uint64_t> ordered;
  std::unordered_map<uint64_t, uint64_t> hashed;
  std::vector<uint64_t> list;
};

struct Node {
  virtual ~Node() = default;
  virtual uint64_t Evaluate(Scope& scope, uint64_t input) const = 0;
  std::unique_ptr<Node> left, right;
};

template <int N>
struct Operator : Node {
  uint64_t Evaluate(Scope& scope, uint64_t input) const override {
    uint64_t value = (input ^ input >> 29) * (2 * N + 1) + N;
    if (!left) return value;
    if constexpr (N % 6 == 0) {
      return (value % 3 ? left : right)->Evaluate(scope, value);
    } else if constexpr (N % 6 == 1) {
      for (int n = value % 4; n > 0; --n) value += left->Evaluate(scope, value);
    } else if constexpr (N % 6 == 2) {
      value = scope.ordered[value % 61] += left->Evaluate(scope, value);
    } else if constexpr (N % 6 == 3) {
      value = scope.hashed[value % 97] ^= left->Evaluate(scope, value);
    } else if constexpr (N % 6 == 4) {
      scope.list.push_back(left->Evaluate(scope, value));
    } else {
      std::sort(
          scope.list.begin(), scope.list.end(),
          [](uint64_t a, uint64_t b) { return a % (N + 7) < b % (N + 7); });
      if (scope.list.size() > 40) scope.list.resize(N % 16);
    }
    return value + right->Evaluate(scope, value);
  }
};

template <int... N>
std::unique_ptr<Node> Grow(Random& random, int depth,
                           std::integer_sequence<int, N...> kinds) {
  static constexpr Node* (*kMakers[])() = {
      []() -> Node* { return new Operator<N>; }...};
  std::unique_ptr<Node> node(
      kMakers[std::min(random() % kinds.size(), random() % kinds.size())]());
  if (depth > 0 && random() % 8) {
    node->left = Grow(random, depth - 1, kinds);
    node->right = Grow(random, depth - 1, kinds);
  }
  return node;
}

uint64_t Interpret(Random& random) {
  const auto tree = Grow(random, 6, std::make_integer_sequence<int, 96>());
  Scope scope;
  uint64_t value = random();
  for (int n = 0; n < 60; ++n) value += tree->Evaluate(scope, value);
  return value;
}

AddJobs jobs{Interpret};

}  // namespace
