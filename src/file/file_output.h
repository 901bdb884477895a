// OpenOutput() with the choices that the project's own programs need.
#ifndef SLIMPROF_FILE_FILE_OUTPUT_H_
#define SLIMPROF_FILE_FILE_OUTPUT_H_

#include <sys/stat.h>
#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "file/descriptor.h"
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
  // Leaves a file that has these bytes already untouched, for build systems.
  bool keep_if_equal = false;
};

absl::StatusOr<std::unique_ptr<Output>> OpenFileOutput(
    const std::string& path, const FileOutputOptions& options);

// Gives the private `file` the group, mode and access control list of the file
// at `path`, which `info` describes, but no bit outside `most`. Where the
// system refuses a step, `file` ends up less open than that, and never more.
void CopyPermissions(const std::string& path, const struct stat& info,
                     mode_t most, const Descriptor& file);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_FILE_OUTPUT_H_
