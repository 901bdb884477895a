// Lines and numbers in text input.
#ifndef SLIMPROF_BASE_TEXT_H_
#define SLIMPROF_BASE_TEXT_H_

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/strings/ascii.h"
#include "base/strings.h"

namespace slimprof::internal {

inline std::string_view StripBlanks(std::string_view text) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
}

inline std::string_view StripTrailingBlanks(std::string_view text) {
  return ToStd(absl::StripTrailingAsciiWhitespace(ToAbsl(text)));
}

// Removes the first line of `text`, and returns it without trailing blanks.
inline std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return StripTrailingBlanks(line);
}

// Unlike absl::SimpleAtoi(), this accepts no blank, sign or prefix.
inline std::optional<uint64_t> ParseUnsigned(std::string_view digits,
                                             int base = 10) {
  uint64_t number = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_TEXT_H_
