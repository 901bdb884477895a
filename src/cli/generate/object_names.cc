#include "program/object_names.h"

#include "cli/generate/commands.h"

namespace slimprof::internal::cli {

absl::StatusOr<Words> ReadObjectNames(const std::string& path,
                                      const WarningHandler& warn) {
  return program::FunctionNamesIn(path, warn);
}

}  // namespace slimprof::internal::cli
