#include "base/errors.h"

namespace slimprof::internal {
namespace {

const absl::Status& SharedError() {
  static const auto* const kError =
      new absl::Status(ResourceExhausted("out of memory"));
  return *kError;
}

// It is made at the start, while there is memory. Copies share it.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const absl::Status& made_early = SharedError();

}  // namespace

absl::Status FileError(std::string_view path, int error_number) {
  return absl::ErrnoToStatus(error_number, PrintablePath(path));
}

absl::Status WithPrefix(std::string_view prefix, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), Cat(prefix, ": ", status.message())};
}

absl::Status OutOfMemoryError() { return SharedError(); }

}  // namespace slimprof::internal
