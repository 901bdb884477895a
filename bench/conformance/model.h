// A profile made of std::map and nothing else, to judge backends by.
#ifndef SLIMPROF_BENCH_CONFORMANCE_MODEL_H_
#define SLIMPROF_BENCH_CONFORMANCE_MODEL_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "slimprof/function_samples.h"

namespace slimprof::bench {

using Place = std::pair<LineLocation, std::string>;

// Stops at 2^64-1.
void AddTo(uint64_t& sum, uint64_t count, uint64_t weight = 1);

struct ModelNode {
  void Add(const ModelNode& other, uint64_t weight);

  uint64_t total = 0;
  uint64_t head = 0;
  std::map<LineLocation, uint64_t> records;
  std::map<Place, uint64_t> targets;
  std::map<Place, uint64_t> vtables;
  std::map<Place, ModelNode> inlinees;
};

using Model = std::map<std::string, ModelNode>;

// A function in the text format, with every list in the order of its visits.
// The two agree exactly if the backend is right: the second also makes a lookup
// beside each visit, and notes any that disagrees.
std::string ToText(const std::string& name, const ModelNode& function);
std::string ToText(FunctionSamples function);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_CONFORMANCE_MODEL_H_
