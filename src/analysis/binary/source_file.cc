#include "analysis/binary/source_file.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "file/input.h"
#include "file/lists.h"
#include "slimprof/name.h"
#include "slimprof/types.h"

namespace slimprof::internal::analysis {
namespace {

// A GUID is the first half of an MD5 sum. GNU as stores the sum backwards.
bool HasSum(std::string_view text, const std::string& md5) {
  const std::string backwards(md5.rbegin(), md5.rend());
  const Guid sum = GuidOf(text);
  return sum == Load<Guid>(md5.data()) || sum == Load<Guid>(backwards.data());
}

}  // namespace

std::optional<uint32_t> LineOf(const Declaration& function, uint32_t offset) {
  // Offsets wrap at 16 bits, so a line above the function has a large one.
  const int64_t line = int64_t{function.line} + static_cast<int16_t>(offset);
  // Line 0 wraps to a line further down for a function beyond line 32,768.
  if (line <= 0 || (line & kMaxLineOffset) == 0) return std::nullopt;
  return static_cast<uint32_t>(line);
}

absl::StatusOr<SourceFile> SourceFile::Read(const Declaration& function) {
  const std::string built =
      (std::filesystem::path(function.directory) / function.file)
          .lexically_normal()
          .string();
  std::vector<std::string> paths = {
      (std::filesystem::path(function.directory) / function.file).string()};
  for (size_t at = 0; at != std::string::npos; at = built.find('/', at + 1))
    paths.push_back("./" + built.substr(built[at] == '/' ? at + 1 : at));
  std::optional<std::string> edited;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) continue;
    if (!function.md5.empty()) {
      ASSIGN_OR_RETURN(const InputPtr input,
                       Input::Open(path, /*decompress=*/false));
      if (!HasSum(input->bytes(), function.md5)) {
        if (!edited) edited = path;
        continue;
      }
    }
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
    // Compilers end a line at CR LF, at CR or at LF.
    const std::string plain = absl::StrReplaceAll(
        text, {{"\r\n", "\n"}, {"\r", "\n"}, {"\t", "    "}});
    SourceFile file{path, path != paths[0], absl::StrSplit(plain, '\n')};
    for (std::string& line : file.lines)
      absl::StripTrailingAsciiWhitespace(&line);
    return file;
  }
  if (edited)
    return FailedPrecondition(PrintablePath(*edited),
                              ": the program was built from another version of "
                              "this file, so no source is shown");
  return absl::NotFoundError(
      Cat(PrintablePath(built),
          ": the source is not there, nor under the current directory"));
}

}  // namespace slimprof::internal::analysis
