// The files that llvm-profdata's merge flags name.

#ifndef SLIMPROF_FILE_MERGE_INPUTS_H_
#define SLIMPROF_FILE_MERGE_INPUTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "file/factor.h"
#include "slimprof/common.h"

namespace slimprof::internal {

struct WeightedFile {
  std::string name;
  Factor weight = {};
};

struct InputFlags {
  std::vector<std::string> operands;
  std::vector<std::string> weighted;  // Each "WEIGHT,FILE".
  std::string list_file;              // Lines of "FILE" or "WEIGHT,FILE".
  // If set, tells the directories that are not to be expanded.
  bool (*is_one_input)(const std::string& directory) = nullptr;
};

// In LLVM's order, with directories expanded: each gives a file once, and
// leaves out `output`, hidden files and backups.
absl::StatusOr<std::vector<WeightedFile>> ListInputs(
    const InputFlags& flags, const std::string& output,
    const WarningHandler& warn);

using Renames = HashMap<std::string, std::string>;

// Lines of "OLD NEW". The first rule for a name wins.
absl::StatusOr<Renames> ReadRenames(const std::string& path,
                                    const WarningHandler& warn);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_MERGE_INPUTS_H_
