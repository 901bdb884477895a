// Reads text as people save it, and lists of lines. "-" is standard input.

#ifndef SLIMPROF_FILE_LISTS_H_
#define SLIMPROF_FILE_LISTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "file/input.h"

namespace slimprof::internal {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

inline constexpr const char* kBareReturn =
    "a bare carriage return (CR); lines must end in LF or CRLF";

inline std::string_view SkipByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size()
                                                      : 0);
}

// The text, decompressed and without its byte-order mark. Refuses what is not
// 8-bit text.
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

struct ListLine {
  std::string text;  // Trimmed, and not empty.
  size_t number;
};

enum class Comments : bool { kNone, kSkip };

absl::StatusOr<std::vector<ListLine>> ReadList(const std::string& path,
                                               Comments comments);
// The same for a file that is open already.
absl::StatusOr<std::vector<ListLine>> ReadList(const std::string& path,
                                               const Input& input,
                                               Comments comments);

// "PATH:LINE: problem".
absl::Status ListError(const std::string& path, size_t line,
                       const std::string& problem);

// Whether both paths lead to one existing file.
bool SameFile(const std::string& a, const std::string& b);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_LISTS_H_
