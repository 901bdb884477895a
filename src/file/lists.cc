#include "file/lists.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "file/input.h"

namespace slimprof::internal {
namespace {

absl::StatusOr<std::string> TextOf(const std::string& path,
                                   const Input& input) {
  const std::string_view text = input.bytes();
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return ListError(path, 1, "the file is UTF-16 text; save it as UTF-8");
  }
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    return ListError(path, std::ranges::count(text.substr(0, nul), '\n') + 1,
                     "a NUL byte: the file is not UTF-8 text");
  }
  std::string copy(SkipByteOrderMark(text));
  RETURN_IF_ERROR(input.CheckUnchanged());
  return copy;
}

}  // namespace

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  ASSIGN_OR_RETURN(const InputPtr input,
                   Input::Open(path, /*decompress=*/true));
  return TextOf(path, *input);
}

absl::StatusOr<std::vector<ListLine>> ReadList(const std::string& path,
                                               Comments comments) {
  ASSIGN_OR_RETURN(const InputPtr input,
                   Input::Open(path, /*decompress=*/true));
  return ReadList(path, *input, comments);
}

absl::StatusOr<std::vector<ListLine>> ReadList(const std::string& path,
                                               const Input& input,
                                               Comments comments) {
  ASSIGN_OR_RETURN(const std::string text, TextOf(path, input));
  std::vector<ListLine> lines;
  size_t number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.find('\r') != absl::string_view::npos) {
      return ListError(path, number,
                       "a bare CR ends a line; save the file with LF or CRLF");
    }
    if (line.empty() || (comments == Comments::kSkip && line.front() == '#'))
      continue;
    lines.push_back({std::string(line), number});
  }
  return lines;
}

absl::Status ListError(const std::string& path, size_t line,
                       const std::string& problem) {
  return InvalidArgument(PrintablePath(path), ":", line, ": ", problem);
}

bool SameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return a != "-" && b != "-" && std::filesystem::equivalent(a, b, error);
}

}  // namespace slimprof::internal
