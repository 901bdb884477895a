#include "io/large_counts.h"

#include "absl/strings/str_cat.h"

namespace slimprof::internal {
namespace {

// The largest of 0.5, 0.2, 0.1, 0.05 and so on that is small enough.
std::string FactorFor(uint64_t largest) {
  for (std::string zeros;; zeros += '0') {
    largest /= 10;
    for (const uint64_t digit : {5, 2, 1}) {
      if ((largest + 1) * digit < kLargeCount) {
        return absl::StrCat("0.", zeros, digit);
      }
    }
  }
}

}  // namespace

std::string LargeCountAdvice(uint64_t largest) {
  return absl::StrCat(
      "the largest count is ", largest,
      ", and clang misreads counts of 2^32 or more; for the compiler's copy, "
      "use slimprof merge --scale=",
      FactorFor(largest));
}

}  // namespace slimprof::internal
