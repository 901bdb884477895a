#include "analysis/binary/binary_reader.h"

namespace slimprof::internal::cli {

absl::StatusOr<std::unique_ptr<Binary>> Binary::Open(
    const std::string& /*path*/, const std::string& /*debug_file*/) {
  return absl::UnimplementedError(
      "--binary needs a slimprof that was built with libdw-dev and "
      "libzydis-dev");
}

}  // namespace slimprof::internal::cli
