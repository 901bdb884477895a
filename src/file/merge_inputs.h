// The files that llvm-profdata's merge flags name.

#ifndef SLIMPROF_FILE_MERGE_INPUTS_H_
#define SLIMPROF_FILE_MERGE_INPUTS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "slimprof/merge.h"

namespace slimprof::cli {

struct InputFlags {
  Words operands;
  Words weighted;         // Each "WEIGHT,FILE".
  std::string list_file;  // Lines of "FILE" or "WEIGHT,FILE".
};

// In LLVM's order, with directories expanded: each gives a file once, and
// leaves out `output`, hidden files and backups. The inputs have no `open`.
absl::StatusOr<std::vector<MergeInput>> ListInputs(const InputFlags& flags,
                                                   const std::string& output,
                                                   const WarningHandler& warn);

using Renames = absl::flat_hash_map<std::string, std::string>;

// Lines of "OLD NEW". The first rule for a name wins.
absl::StatusOr<Renames> ReadRenames(const std::string& path,
                                    const WarningHandler& warn);

}  // namespace slimprof::cli

#endif  // SLIMPROF_FILE_MERGE_INPUTS_H_
