#include "analysis/binary/binary_reader.h"

namespace slimprof::internal::analysis {

absl::StatusOr<std::unique_ptr<BinaryReader>> OpenBinaryReader(
    const std::string& /*path*/, const std::string& /*debug_file*/) {
  return absl::UnimplementedError(
      "reading a program needs a slimprof that was built with libdw-dev and "
      "libzydis-dev");
}

}  // namespace slimprof::internal::analysis
