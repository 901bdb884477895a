#include "base/strings.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace slimprof::internal {

std::string Printable(std::string_view text) {
  return absl::CHexEscape(ToAbsl(text));
}

std::string PrintablePath(std::string_view path) {
  if (std::ranges::none_of(path, absl::ascii_iscntrl)) return std::string(path);
  return absl::Utf8SafeCHexEscape(ToAbsl(path));
}

absl::Status FileError(std::string_view path, int error_number) {
  return absl::ErrnoToStatus(error_number, PrintablePath(path));
}

std::string Quote(std::string_view text) {
  constexpr size_t kShownBytes = 200;
  return absl::StrCat("\"", Printable(text.substr(0, kShownBytes)),
                      text.size() > kShownBytes ? "\"..." : "\"");
}

void AppendLocation(LineLocation where, std::string& out) {
  absl::StrAppend(&out, where.line);
  if (where.discriminator != 0) absl::StrAppend(&out, ".", where.discriminator);
}

absl::Status WithPrefix(std::string_view prefix, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(ToAbsl(prefix), ": ", status.message())};
}

}  // namespace slimprof::internal
