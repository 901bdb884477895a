// OpenOutput() with the choices that the project's own programs need.
#ifndef SLIMPROF_FILE_FILE_OUTPUT_H_
#define SLIMPROF_FILE_FILE_OUTPUT_H_

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "slimprof/output.h"

namespace slimprof::internal {

struct FileOutputOptions {
  // The bytes reach the disk before they take the path. A report need not.
  bool durable = true;
  // Allows overwriting a file that cannot be replaced by renaming. That is not
  // atomic, so it must be false when the target is one of the inputs.
  bool may_copy_in_place = true;
  // The file gets no permission bit outside these.
  std::optional<mode_t> most_permissions = std::nullopt;
};

absl::StatusOr<std::unique_ptr<Output>> OpenFileOutput(
    const std::string& path, const FileOutputOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_FILE_OUTPUT_H_
