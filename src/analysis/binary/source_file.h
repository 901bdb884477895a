#ifndef SLIMPROF_ANALYSIS_BINARY_SOURCE_FILE_H_
#define SLIMPROF_ANALYSIS_BINARY_SOURCE_FILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "analysis/binary/binary_reader.h"

namespace slimprof::internal::analysis {

// The line that a profile's `offset` stands for. None for code without a line.
std::optional<uint32_t> LineOf(const Declaration& function, uint32_t offset);

struct SourceFile {
  // Reads the file in which `function` begins. Looks where the compiler found
  // it, and then for ever shorter ends of that path under the current
  // directory. Skips a file whose MD5 sum is not the one that the program
  // records.
  static absl::StatusOr<SourceFile> Read(const Declaration& function);

  std::string path;
  bool found_elsewhere;  // Whether `path` is not where the compiler found it.
  std::vector<std::string> lines;  // Without their ends. Tabs are blanks.
};

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_BINARY_SOURCE_FILE_H_
