#include "base/strings.h"

#include <iconv.h>

#include <algorithm>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace slimprof::internal {

std::string Printable(std::string_view text) {
  return absl::CHexEscape(ToAbsl(text));
}

bool IsUtf8(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return true;
  iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
  std::string from(text);
  std::string to(2 * text.size(), '\0');
  char* in = from.data();
  char* out = to.data();
  size_t in_left = from.size();
  size_t out_left = to.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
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
