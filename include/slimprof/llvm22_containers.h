// The layout of the backend llvm22. Derive from it to see what LLVM would save
// by another container in one role. It needs C++20.
#ifndef SLIMPROF_LLVM22_CONTAINERS_H_
#define SLIMPROF_LLVM22_CONTAINERS_H_

#include <cstddef>

#include "slimprof/internal/standard_map.h"
#include "slimprof/map_backend.h"

namespace slimprof {

struct Llvm22Containers : DefaultContainers {
  template <typename V>
  using Records = internal::StdMap<V>;  // LLVM's BodySampleMap.
  template <typename V>
  using CallSites = internal::StdMap<V>;  // CallsiteSampleMap.
  template <typename V>
  using Callees = internal::StdMap<V>;  // FunctionSamplesMap.
  template <typename V>
  using CallTargets = internal::StdUnorderedMap<V>;  // CallTargetMap.
  template <typename V>
  using Functions = internal::StdUnorderedMap<V>;  // SampleProfileMap.

  // Beside those two maps by location, a FunctionSamples has a context of 40
  // bytes, three counts, two pointers and a std::map of vtable counts. Our node
  // has 32 bytes.
  static constexpr size_t kNodePadding = 40 + (3 * 8) + (2 * 8) + 48 - 32;
  // A FunctionId is a pointer and a length, where our key is one number.
  static constexpr size_t kNamePadding = 8;
};

}  // namespace slimprof

#endif  // SLIMPROF_LLVM22_CONTAINERS_H_
