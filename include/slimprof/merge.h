// Adds weighted profiles together. Memory follows the size of the result, not
// the number of inputs, and the result does not depend on `threads`.
#ifndef SLIMPROF_MERGE_H_
#define SLIMPROF_MERGE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/backend.h"
#include "slimprof/profile.h"
#include "slimprof/read.h"
#include "slimprof/types.h"

namespace slimprof {

struct MergeInput {
  // What messages call the input; also the path to read, unless `open` is set.
  std::string name;
  uint64_t weight = 1;
  // If set, gives the profile. Called once, on any thread, perhaps while other
  // inputs are being opened. LazyBackend() makes the cheapest input.
  std::function<absl::StatusOr<Profile>(const ReadOptions&)> open = {};
  // Makes the weight a fraction. The sum is rounded once, to the nearest, and
  // no count becomes 0.
  uint64_t weight_divisor = 1;
  // Makes it the equal of the input before it, as the files of a directory are.
  // Among equals, the checksum with the most samples wins a conflict.
  bool same_rank = false;
};

struct MergeOptions {
  // How inputs are read. Its threads, handlers, needed_functions and file_info
  // are not used.
  ReadOptions read = {};
  // An input that cannot be read adds nothing and causes a warning, not an
  // error. It is still an error if no input can be read.
  bool skip_bad_inputs = false;
  // If set, gives the new spelling of a name that has text, or none to keep it.
  // Entries that then collide add up, and the symbol list is renamed too. The
  // text must outlive the merge. A GUID follows its text if an input has that.
  std::function<std::optional<NameRef>(std::string_view name)> rename = {};
  int threads = 1;
  // Hears of saturated counts, conflicting checksums and mixed flags. Without
  // it, the first two are errors.
  WarningHandler warn = {};
  ProgressHandler progress = {};
  // As `rename`, for the names that an input has only as a GUID.
  std::function<std::optional<NameRef>(Guid guid)> rename_guid = {};
  // Scales each input to the same number of samples before its weight applies.
  // The result has as many samples as it would have without this.
  bool normalize = false;
  // As in LLVM, the first checksum wins a conflict even if it has no samples.
  // `same_rank` is then not used.
  bool first_always_wins = false;
};

// Order matters: the first input to have a node gives it its attributes, and
// the first to have samples in it gives its checksum. Symbol lists are united.
// The inputs must agree on being context-sensitive and on being probe-based. If
// an input is a part of a larger profile, so is the result, whose thresholds
// are then estimated from the inputs' summaries.
absl::StatusOr<Profile> MergeProfiles(absl::Span<const MergeInput> inputs,
                                      Backend backend,
                                      const MergeOptions& options = {});

}  // namespace slimprof

#endif  // SLIMPROF_MERGE_H_
