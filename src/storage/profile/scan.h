// The loops over all the functions of a source, on any number of threads. In
// each, the error is that of the first function that fails.
#ifndef SLIMPROF_STORAGE_PROFILE_SCAN_H_
#define SLIMPROF_STORAGE_PROFILE_SCAN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/byte_buffer.h"
#include "base/errors.h"
#include "base/parallel.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// Threads take functions in runs of this many: few enough that the largest
// functions do not all land on one.
inline constexpr size_t kFunctionsPerRun = 64;

constexpr Slices RunsOf(size_t functions) {
  return {functions, kFunctionsPerRun};
}

struct ScanOptions {
  int threads = 1;
  ProgressHandler progress = {};
  std::string_view stage = "reading";
};

// A task for each run. A worker holds up to `more_bytes` beside its trees.
Work WorkOn(const FunctionSource& source, int threads, uint64_t more_bytes = 0);

// Hands `visit` each run, as the functions [begin, end), to decode and release.
absl::Status ScanRuns(
    const FunctionSource& source, const Work& work, const ScanOptions& options,
    absl::FunctionRef<absl::Status(size_t worker, size_t begin, size_t end)>
        visit);

// Decodes every function and hands it to `visit`, which may change the tree.
absl::Status ScanFunctions(
    const FunctionSource& source, const Work& work, const ScanOptions& options,
    absl::FunctionRef<void(size_t worker, size_t function, FunctionTree& tree)>
        visit);
// ScanFunctions() for a `visit` that keeps no scratch.
absl::Status ScanFunctions(
    const FunctionSource& source, const ScanOptions& options,
    absl::FunctionRef<void(size_t function, FunctionTree& tree)> visit);

// Shows every function to each of `collectors`, in one pass. A collector has
// Add(function, tree), and Add(other) to take in what another has seen. Each
// worker fills copies of the empty collectors, which are added up at the end.
template <typename... Collectors>
absl::Status Collect(const FunctionSource& source, const ScanOptions& options,
                     Collectors&... collectors) {
  // A collector keeps a byte or so for each name, or a table of counts.
  const Work work = WorkOn(source, options.threads, 4 * source.names().size());
  PerWorker<std::tuple<Collectors...>> copies(work, collectors...);
  RETURN_IF_ERROR(ScanFunctions(
      source, work, options,
      [&](size_t worker, size_t function, FunctionTree& tree) {
        (std::get<Collectors>(copies[worker]).Add(function, tree), ...);
      }));
  std::tie(collectors...) = std::move(copies[0]);
  for (size_t worker = 1; worker < copies.size(); ++worker)
    (collectors.Add(std::get<Collectors>(copies[worker])), ...);
  return absl::OkStatus();
}

// Finds any damage in `source`, and gives each function's number of entries.
absl::StatusOr<std::vector<uint32_t>> ValidateAll(const FunctionSource& source,
                                                  int threads);

// What some functions have become. Extended binary keeps their metadata apart.
struct Encoded {
  ByteBuffer bytes;
  ByteBuffer metadata;
};
using Encoder =
    absl::FunctionRef<void(uint32_t function, FunctionTree&, Encoded&)>;
using Deliverer = absl::FunctionRef<absl::Status(const Encoded&)>;

// Decodes `functions` in batches, on any thread, for `encode` to append. The
// batches reach `deliver` in order. `entries`, by function, sizes them.
absl::Status EncodeInOrder(const FunctionSource& source,
                           std::span<const uint32_t> functions,
                           std::span<const uint32_t> entries,
                           const ScanOptions& options, Encoder encode,
                           Deliverer deliver);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_SCAN_H_
