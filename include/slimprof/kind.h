// Tells which reader a file is for. Link slimprof::analysis.
#ifndef SLIMPROF_KIND_H_
#define SLIMPROF_KIND_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace slimprof {

enum class FileKind : uint8_t {
  kUnknown,  // Empty, or none of the others.
  kSample,   // For slimprof/read.h.
  kInstr,    // For slimprof/instr.h.
  kTrace,    // perf.data or the output of perf script, for slimprof/generate.h.
};

// By the magic number, or by the first lines of text, so a damaged file has a
// kind too. A compressed file has that of its content, and the directory that
// `perf record --threads` writes is a trace. Fails only if `path` cannot be
// opened. It consumes the start of a pipe.
absl::StatusOr<FileKind> KindOfFile(const std::string& path);

// The same for the first few kilobytes of a file. Compressed content is
// kUnknown.
FileKind KindOfContent(std::string_view start);

}  // namespace slimprof

#endif  // SLIMPROF_KIND_H_
