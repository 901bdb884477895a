// Opens the files that a command line names. "-" is standard input.

#ifndef SLIMPROF_FILE_LISTS_H_
#define SLIMPROF_FILE_LISTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/read.h"

namespace slimprof::cli {

// Opens a profile lazily. It may be compressed with gzip, bzip2, xz or zstd.
absl::StatusOr<Profile> OpenProfile(const std::string& path,
                                    const ReadOptions& options);

// Unpacked, and without its byte-order mark. Refuses what is not 8-bit text.
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

struct ListLine {
  std::string text;  // Trimmed, and not empty.
  size_t number;
};

enum class Comments : bool { kNone, kSkip };

absl::StatusOr<std::vector<ListLine>> ReadList(const std::string& path,
                                               Comments comments);

// "PATH:LINE: problem".
absl::Status ListError(const std::string& path, size_t line,
                       const std::string& problem);

// Whether both paths lead to one existing file.
bool SameFile(const std::string& a, const std::string& b);

}  // namespace slimprof::cli

#endif  // SLIMPROF_FILE_LISTS_H_
