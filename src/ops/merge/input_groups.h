// The loop of every merge, whatever is merged.
//
// The driver opens inputs on several threads, and hands them to a model in
// groups. The model adds each group to the result so far, so memory follows the
// result and not the number of inputs. Groups come from left to right: a tree
// of merges would be wrong, since the first input wins a conflict. Groups,
// warnings and the first error do not depend on the number of threads.
#ifndef SLIMPROF_OPS_MERGE_INPUT_GROUPS_H_
#define SLIMPROF_OPS_MERGE_INPUT_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "file/merge_inputs.h"
#include "slimprof/common.h"

namespace slimprof::internal {

// An input on its way through a merge.
struct MergeMember {
  size_t number;  // Among all the inputs.
  const WeightedFile* file;
  // A model appends to these. They are shown when the group has been added.
  std::vector<std::string> warnings = {};
};

// What is merged: a kind of profile, and the result so far.
class MergeModel {
 public:
  virtual ~MergeModel() = default;

  // Returns the bytes that the open input holds. It runs on any thread, while
  // other inputs are being opened.
  virtual absl::StatusOr<uint64_t> Open(MergeMember& input) = 0;
  // Adds open inputs to the result, and changes nothing if that fails. `stage`
  // is for a display of progress.
  virtual absl::Status Add(std::span<MergeMember* const> group, bool is_last,
                           std::string_view stage) = 0;
  // Reads all of an open input, to tell whether it made Add() fail.
  virtual absl::Status Verify(const MergeMember& input) = 0;
  virtual void Close(const MergeMember& input) = 0;
  virtual uint64_t ResultBytes() const = 0;
};

struct DriverOptions {
  // An input that cannot be read is a warning, unless none can be.
  bool skip_bad_inputs = false;
  int threads = 1;
  WarningHandler warn = {};
};

// If this succeeds, `model` has added at least one input.
absl::Status DriveMerge(std::span<const WeightedFile> inputs, MergeModel& model,
                        const DriverOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_INPUT_GROUPS_H_
