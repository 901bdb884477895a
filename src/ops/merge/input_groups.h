// Opens the inputs of a merge on several threads, and hands them out in groups.
//
// The merge adds each group to its result so far, so memory follows the result
// and not the number of inputs. Groups come from left to right: a tree of
// merges would be wrong, since the first input wins a conflict. Neither the
// groups nor the first error depend on the number of threads.
#ifndef SLIMPROF_OPS_MERGE_INPUT_GROUPS_H_
#define SLIMPROF_OPS_MERGE_INPUT_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "file/merge_inputs.h"
#include "slimprof/merge.h"

namespace slimprof::internal {

struct OpenedInput {
  size_t number;  // Among all the inputs.
  const WeightedFile* file;
  std::optional<Profile> profile = {};
  // The memory that `profile` holds, or why the input is skipped.
  absl::StatusOr<uint64_t> bytes = 0;
  // Held back until the group has been added, to come in the inputs' order.
  std::vector<std::string> warnings = {};
};

class InputGroups {
 public:
  // Sets the input's profile, and returns its bytes. Runs on any thread.
  using Opener = std::function<absl::StatusOr<uint64_t>(OpenedInput& input)>;

  // `files` must outlive this and its groups.
  InputGroups(std::span<const WeightedFile> files, Opener open,
              const MergeOptions& options)
      : files_(files),
        open_(std::move(open)),
        threads_(options.threads),
        skips_(options.skip_bad_inputs) {}

  // How many inputs the groups so far have had.
  size_t taken() const { return taken_; }
  // The next group, for a result that holds `result_bytes`. An input that
  // cannot be opened is in it if MaySkip() allows, and is the error otherwise.
  absl::StatusOr<std::vector<OpenedInput>> Next(uint64_t result_bytes);
  bool MaySkip(const absl::Status& failure) const;

 private:
  absl::Status OpenAhead(uint64_t bytes_held);

  std::span<const WeightedFile> files_;
  Opener open_;
  int threads_;
  bool skips_;
  size_t taken_ = 0;
  uint64_t largest_ = 0;           // The most bytes that an input has held.
  std::deque<OpenedInput> ahead_;  // Open, and not yet taken.
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_INPUT_GROUPS_H_
