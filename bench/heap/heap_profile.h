// Where memory was allocated.
#ifndef SLIMPROF_BENCH_HEAP_HEAP_PROFILE_H_
#define SLIMPROF_BENCH_HEAP_HEAP_PROFILE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace slimprof::bench {

struct Blocks {
  int64_t count = 0;
  int64_t bytes = 0;

  void Add(Blocks more) {
    count += more.count;
    bytes += more.bytes;
  }
};

struct HeapStack {
  void Add(const HeapStack& more) {
    retained.Add(more.retained);
    peak.Add(more.peak);
    allocated.Add(more.allocated);
  }

  // Names of functions, innermost first; never none. Recursion is shown once,
  // and the frames of allocators and standard containers are left out.
  std::vector<std::string> frames;
  Blocks retained = {};
  Blocks peak = {};  // At the moment when the whole heap was largest.
  Blocks allocated = {};
};

// In the order of their frames, so that equal runs give equal profiles.
using HeapProfile = std::vector<HeapStack>;

// Records every allocation of `work`. Files that it leaves mapped are retained
// by a stack of their own.
absl::StatusOr<HeapProfile> ProfileHeap(absl::FunctionRef<absl::Status()> work);

// The frames for return addresses that were taken within an allocation hook.
std::vector<std::string> FramesOf(const std::vector<void*>& addresses);

inline constexpr const char* kMappedFrame = "[mapped]";

// "names", "records" and so on, as far as the frames tell.
std::string_view PurposeOf(const std::vector<std::string>& frames);

// pprof's profile.proto, not yet compressed.
enum class Moment : bool { kEnd, kPeak };
std::string EncodePprof(const HeapProfile& profile, Moment moment);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_HEAP_HEAP_PROFILE_H_
