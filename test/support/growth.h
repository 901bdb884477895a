// Tells linear from quadratic time by the ratio of two sizes.
#ifndef SLIMPROF_TEST_SUPPORT_GROWTH_H_
#define SLIMPROF_TEST_SUPPORT_GROWTH_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <ctime>

#include "absl/functional/function_ref.h"

namespace slimprof::test {

using CpuTime = std::chrono::nanoseconds;

// What `work` costs this process. Waiting for a core does not count.
inline CpuTime CpuTimeOf(absl::FunctionRef<void()> work) {
  const auto now = [] {
    timespec time = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + CpuTime(time.tv_nsec);
  };
  const CpuTime start = now();
  work();
  return now() - start;
}

inline constexpr size_t kGrowthStep = 64;

// Whether `cost(kGrowthStep)` is at most `limit` times `cost(1)`. Linear work
// gives 64 and quadratic work 4,096, each a factor of 8 from the default. Load
// only adds time, so each size counts at its best of several runs.
inline testing::AssertionResult GrowsSlowly(
    absl::FunctionRef<CpuTime(size_t scale)> cost,
    size_t limit = 8 * kGrowthStep) {
  const CpuTime small = std::min({cost(1), cost(1), cost(1)});
  CpuTime large = CpuTime::max();
  for (int run = 0; run < 3; ++run) {
    large = std::min(large, cost(kGrowthStep));
    if (large <= limit * small) return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << kGrowthStep << " times the size takes " << large / small
         << " times as long; the limit is " << limit;
}

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_GROWTH_H_
