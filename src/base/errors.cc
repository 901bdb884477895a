#include "base/out_of_memory.h"

namespace slimprof::internal {
namespace {

const absl::Status& SharedError() {
  static const auto* const kError =
      new absl::Status(absl::ResourceExhaustedError("out of memory"));
  return *kError;
}

// It is made at the start, while there is memory. Copies share it.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const absl::Status& made_early = SharedError();

}  // namespace

absl::Status OutOfMemoryError() { return SharedError(); }

}  // namespace slimprof::internal
