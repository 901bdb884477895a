// The errors of the readers. Each begins with llvm-profdata's words, for which
// scripts search, and goes on to the place and the cause.
#ifndef SLIMPROF_INSTR_FORMATS_ERRORS_H_
#define SLIMPROF_INSTR_FORMATS_ERRORS_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/errors.h"
#include "file/input.h"

namespace slimprof::internal::instr {

inline constexpr const char* kBadHeader =
    "invalid instrumentation profile data (file header is corrupt)";
inline constexpr const char* kTruncated = "truncated profile data";
inline constexpr const char* kMalformed =
    "malformed instrumentation profile data";

absl::Status Damaged(const Input& input, std::string_view words, uint64_t byte,
                     const auto&... cause) {
  return DataLoss(input.name(), ": ", words, ": byte ", byte, ": ", cause...);
}

// For a file that ends too soon, as when its process was killed.
absl::Status Cut(const Input& input, std::string_view words,
                 const auto&... within) {
  return OutOfRange(input.name(), ": ", words, ": byte ", input.bytes().size(),
                    ": the file is cut in ", within...);
}

// For a sound file of a kind that is not handled.
absl::Status Unsupported(const Input& input, const auto&... message) {
  return absl::UnimplementedError(Cat(input.name(), ": ", message...));
}

inline constexpr const char* kMemProfRefusal =
    "MemProf heap profiles are not supported; use llvm-profdata";

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_ERRORS_H_
