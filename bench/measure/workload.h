#ifndef SLIMPROF_BENCH_MEASURE_WORKLOAD_H_
#define SLIMPROF_BENCH_MEASURE_WORKLOAD_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/losses.h"
#include "slimprof/backend.h"
#include "slimprof/profile.h"
#include "slimprof/read.h"

namespace slimprof::bench {

// What is to be loaded.
struct Workload {
  // One profile, or several to merge.
  std::vector<std::string> paths;
  // If set, only these distinct functions are wanted.
  std::optional<std::vector<std::string>> functions = {};
  int threads = 1;

  // LLVM's reader too is told beforehand which functions are wanted.
  ReadOptions read_options() const {
    return {.threads = threads,
            .needed_functions = functions ? absl::MakeConstSpan(*functions)
                                          : absl::Span<const std::string>(),
            .warn = internal::IgnoreWarning};
  }
};

// Reads, merges or selects into `backend`.
absl::StatusOr<Profile> LoadWorkload(const Workload& workload, Backend backend);

// The distinct names in a file that has one a line.
absl::StatusOr<std::vector<std::string>> ReadFunctionList(
    const std::string& path);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_WORKLOAD_H_
