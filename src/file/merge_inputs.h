// The files that llvm-profdata's merge flags name.

#ifndef SLIMPROF_FILE_MERGE_INPUTS_H_
#define SLIMPROF_FILE_MERGE_INPUTS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "file/factor.h"
#include "slimprof/common.h"

namespace slimprof::internal {

struct WeightedFile {
  std::string name;
  Factor weight = {};
  // Decides conflicts: see merge_rules.h. Ranks ascend from 1, and the files of
  // a directory share one. With 0 for all inputs, the first always wins.
  uint32_t rank = 0;
};

struct InputFlags {
  std::vector<std::string> operands;
  std::vector<std::string> weighted;  // Each "WEIGHT,FILE".
  std::string list_file;              // Lines of "FILE" or "WEIGHT,FILE".
  // Where each of `weighted`, and the list, stood on the command line. By
  // default they are in this order.
  std::vector<size_t> operands_before_weighted = {};
  size_t operands_before_list = SIZE_MAX;
  size_t weighted_before_list = SIZE_MAX;
  // Gives the operands, the weighted inputs and then the list, without ranks,
  // and lists directories as the file system does.
  bool llvm_order = false;
  // If set, tells by its first bytes whether an output that is in one of the
  // directories may be that of an earlier run. Any other is refused.
  std::function<bool(std::string_view start)> is_own_output = {};
  // If set, tells the directories that are not to be expanded.
  bool (*is_one_input)(const std::string& directory) = nullptr;
};

// In the order of the command line, but with `output` last, since that is what
// earlier builds have left. A directory gives each path once, by name, and
// leaves out `output`, hidden files and backups.
absl::StatusOr<std::vector<WeightedFile>> ListInputs(
    const InputFlags& flags, const std::string& output,
    const WarningHandler& warn);

// The inputs of MergeProfiles() or MergeInstrProfiles(), with their ranks.
template <typename Input>
absl::StatusOr<std::vector<WeightedFile>> RankInputs(
    std::span<const Input> inputs, std::string Input::* path,
    bool first_always_wins) {
  if (inputs.empty()) return InvalidArgument("no input files specified");
  std::vector<WeightedFile> files;
  files.reserve(inputs.size());
  for (uint32_t rank = 0; const Input& input : inputs) {
    if (input.weight_divisor == 0)
      return InvalidArgument("the divisor of a weight must not be 0");
    if (!first_always_wins && (rank == 0 || !input.same_rank)) ++rank;
    files.push_back({input.*path, {input.weight, input.weight_divisor}, rank});
  }
  return files;
}

std::vector<std::string> PathsOf(const std::vector<WeightedFile>& files);

// For an `output` that ListInputs() has found, and that is no earlier result.
absl::Status MemberReplacedError(const std::string& output);

using Renames = HashMap<std::string, std::string>;

// Lines of "OLD NEW", with a space or a tab. The first rule for a name wins.
absl::StatusOr<Renames> ReadRenames(const std::string& path,
                                    const WarningHandler& warn);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_MERGE_INPUTS_H_
