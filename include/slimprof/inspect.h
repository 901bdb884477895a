// Looks through a whole profile a function at a time, so that a profile in
// LazyBackend() is never in memory at once.

#ifndef SLIMPROF_INSPECT_H_
#define SLIMPROF_INSPECT_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/format.h"
#include "slimprof/profile.h"

namespace slimprof {

struct Census {
  uint64_t functions = 0;
  uint64_t inlinees = 0;
  uint64_t records = 0;
  uint64_t zero_records = 0;
  uint64_t call_targets = 0;
  uint64_t vtable_counts = 0;
  uint64_t max_inline_depth = 0;
  uint64_t samples = 0;  // The sum of the records. Saturates.
};

absl::StatusOr<Census> TakeCensus(const Profile& profile, int threads = 1);

// Something legal but suspect.
struct Suspicion {
  std::string code;  // Stable; docs/check.md lists them.
  std::string message;
};

struct CheckReport {
  Census census;
  std::vector<Suspicion> suspicions;
};

// Decodes everything, so damage is an error. `format` is that of the file.
absl::StatusOr<CheckReport> CheckProfile(const Profile& profile,
                                         std::optional<Format> format,
                                         int threads = 1);

// Chooses samples by their stack: the function on whose line they fell, those
// that it was inlined into, and the callers in its context. Each predicate may
// be empty, and is asked about every name of the profile before the work.
struct StackFilter {
  // Keeps only the stacks that have such a function.
  std::function<bool(const Name&)> focus = {};
  // Drops the stacks that have such a function, even if `focus` keeps them.
  std::function<bool(const Name&)> ignore = {};
};

struct RankOptions {
  // Counts a function's own lines, and not its stored total.
  bool own_samples = false;
  // Adds the copies of a function that are inlined into others.
  bool count_inlined = false;
  size_t limit = std::numeric_limits<size_t>::max();
  int threads = 1;
  // Shares stay those of the whole profile.
  StackFilter filter = {};
};

struct Ranking {
  struct Row {
    Name name;
    uint64_t samples;  // Saturates.
  };
  // Hottest first, then by name. The contexts of a function are added up.
  std::vector<Row> rows;
  // What a row is a share of: all top-level totals, or all lines. Saturates.
  uint64_t samples = 0;
  // For each row, from 0 to 1. They are right even if sums saturate.
  std::vector<double> shares = {};
};

absl::StatusOr<Ranking> RankFunctions(const Profile& profile,
                                      const RankOptions& options = {});

// Visits once each stack of callers and inlinees, outermost first, that has
// samples on its own lines. Call sites are not told apart. A frame is what
// `label` makes of a name, which it is asked once.
using StackVisitor = absl::FunctionRef<absl::Status(
    absl::Span<const std::string_view> stack, uint64_t samples)>;
absl::Status ForEachStack(const Profile& profile,
                          absl::FunctionRef<std::string(const Name&)> label,
                          StackVisitor visit, const StackFilter& filter = {});

// Visits the functions in the order of every output: by total descending, then
// by key. Damage is found before the first visit. Unlike with
// Profile::ForEachFunction(), the view and its names last only for the call.
absl::Status StreamFunctions(
    const Profile& profile,
    absl::FunctionRef<absl::Status(FunctionSamples)> visit, int threads = 1);

}  // namespace slimprof

#endif  // SLIMPROF_INSPECT_H_
