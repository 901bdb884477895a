#include "storage/profile/scan.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/parallel.h"

namespace slimprof::internal {

Work WorkOn(const FunctionSource& source, int threads, uint64_t more_bytes) {
  // Only more than two workers need a budget, and BytesOf() may take a pass.
  const uint64_t bytes = threads > 2 ? BytesOf(source) : 0;
  // A worker's trees grow to fit the largest function, which is several times
  // its packed size, and several times the average.
  const uint64_t trees = 2 * kFunctionsPerRun * (bytes / (source.size() + 1));
  constexpr uint64_t kThreadBytes = uint64_t{768} << 10U;
  return {RunsOf(source.size()).size(), threads,
          kThreadBytes + trees + std::min(more_bytes, 4 * bytes), bytes};
}

absl::Status ScanRuns(
    const FunctionSource& source, const Work& work, const ScanOptions& options,
    absl::FunctionRef<absl::Status(size_t worker, size_t begin, size_t end)>
        visit) {
  Progress progress(options.progress, options.stage, source.size());
  RETURN_IF_ERROR(source.CheckUnchanged());
  absl::Status status = RunTasks(work, [&](size_t worker, size_t task) {
    const auto [begin, end] = RunsOf(source.size())[task];
    // The metadata of contexts lies in another order.
    static_assert(kFunctionsPerRun <= FunctionSource::kPrefetchBatch);
    std::array<uint32_t, kFunctionsPerRun> run;
    std::iota(run.begin(), run.end(), begin);
    if (source.contexts() != nullptr)
      source.Prefetch({run.data(), end - begin});
    RETURN_IF_ERROR(visit(worker, begin, end));
    progress.Advance(end - begin);
    return absl::OkStatus();
  });
  RETURN_IF_ERROR(source.CheckUnchanged());
  return status;
}

absl::Status ScanFunctions(
    const FunctionSource& source, const Work& work, const ScanOptions& options,
    absl::FunctionRef<void(size_t worker, size_t function, FunctionTree& tree)>
        visit) {
  PerWorker<FunctionTree> trees(work);
  return ScanRuns(source, work, options,
                  [&](size_t worker, size_t begin, size_t end) {
                    for (size_t function = begin; function < end; ++function) {
                      RETURN_IF_ERROR(source.Decode(function, trees[worker]));
                      visit(worker, function, trees[worker]);
                    }
                    source.Release(begin, end);
                    return absl::OkStatus();
                  });
}

absl::Status ScanFunctions(
    const FunctionSource& source, const ScanOptions& options,
    absl::FunctionRef<void(size_t function, FunctionTree& tree)> visit) {
  return ScanFunctions(source, WorkOn(source, options.threads), options,
                       [&](size_t, size_t function, FunctionTree& tree) {
                         visit(function, tree);
                       });
}

absl::StatusOr<std::vector<uint32_t>> ValidateAll(const FunctionSource& source,
                                                  int threads) {
  std::vector<uint32_t> entries(source.size());
  const Work work = WorkOn(source, threads);
  PerWorker<FunctionTree> scratch(work);
  RETURN_IF_ERROR(
      ScanRuns(source, work, {}, [&](size_t worker, size_t begin, size_t end) {
        for (size_t function = begin; function < end; ++function) {
          ASSIGN_OR_RETURN(const size_t count,
                           source.Validate(function, scratch[worker]));
          entries[function] = static_cast<uint32_t>(count);
        }
        source.Release(begin, end);
        return absl::OkStatus();
      }));
  return entries;
}

absl::Status EncodeInOrder(const FunctionSource& source,
                           std::span<const uint32_t> functions,
                           std::span<const uint32_t> entries,
                           const ScanOptions& options, Encoder encode,
                           Deliverer deliver) {
  constexpr size_t kBatchEntries = size_t{1} << 14U;
  constexpr size_t kBytesPerEntry = 128;  // As text, with a long name.
  std::vector<std::span<const uint32_t>> batches;
  for (size_t begin = 0, end = 0; begin < functions.size(); begin = end) {
    for (size_t taken = 0; end < functions.size() && taken < kBatchEntries;
         ++end)
      taken += entries[functions[end]];
    batches.push_back(functions.subspan(begin, end - begin));
  }
  Work work = WorkOn(source, options.threads, kBatchEntries * kBytesPerEntry);
  work.tasks = batches.size();
  PerWorker<std::pair<FunctionTree, Encoded>> scratch(work);
  Progress progress(options.progress, options.stage, functions.size());
  return RunTasks(
      work,
      [&](size_t worker, size_t batch) {
        auto& [tree, encoded] = scratch[worker];
        encoded.bytes.Clear();
        encoded.metadata.Clear();
        for (size_t i = 0; const uint32_t function : batches[batch]) {
          source.PrefetchFrom(batches[batch], i++);
          RETURN_IF_ERROR(source.Decode(function, tree));
          encode(function, tree, encoded);
        }
        source.ReleaseRun(batches[batch].front(), batches[batch].back(),
                          batches[batch].size());
        return absl::OkStatus();
      },
      [&](size_t worker, size_t batch) {
        progress.Advance(batches[batch].size());
        return deliver(scratch[worker].second);
      });
}

}  // namespace slimprof::internal
