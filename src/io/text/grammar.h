// The pieces of a line of the text format. Nothing here keeps state, and the
// writer uses the same rules to tell which names it can write.
#ifndef SLIMPROF_IO_TEXT_GRAMMAR_H_
#define SLIMPROF_IO_TEXT_GRAMMAR_H_

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "file/lists.h"
#include "slimprof/types.h"
#include "storage/profile/name_role.h"

namespace slimprof::internal {

inline constexpr std::string_view kFrameSeparator = " @ ";
inline constexpr std::string_view kVtablesKeyword = "vtables ";

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Takes decimal digits off the front of `text`, if they fit in `value`.
template <typename T>
bool ConsumeNumber(std::string_view& text, T& value) {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return false;
  text.remove_prefix(end - text.data());
  return true;
}

template <typename T>
bool ParseNumber(std::string_view text, T& value) {
  return ConsumeNumber(text, value) && text.empty();
}

// LINE or LINE.DISCRIMINATOR. It does not check the line's range.
inline bool ConsumeLocation(std::string_view& text, LineLocation& where) {
  where = {};
  if (!ConsumeNumber(text, where.line)) return false;
  if (!text.starts_with('.')) return true;
  text.remove_prefix(1);
  return ConsumeNumber(text, where.discriminator);
}

// Takes ":NUMBER" off the end of `text`.
inline bool ConsumeLastField(std::string_view& text, uint64_t& value) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos ||
      !ParseNumber(text.substr(colon + 1), value)) {
    return false;
  }
  text = text.substr(0, colon);
  return true;
}

inline std::string_view SkipSpaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  return text;
}

// Takes the next line off `text`, without its end and trailing blanks.
inline std::string_view ConsumeLine(std::string_view& text) {
  const size_t end = text.find('\n');
  std::string_view line = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  while (!line.empty() &&
         (line.back() == ' ' || line.back() == '\r' || line.back() == '\t')) {
    line.remove_suffix(1);
  }
  return line;
}

// Whether a line from ConsumeLine() is blank or a comment. A carriage return
// inside a comment may end it, so that line is left to be refused.
bool IsIgnorable(std::string_view line);

// Takes "NAME:COUNT" and the spaces after it off the front of `text`. The name
// runs to the first colon that a whole number follows.
bool ConsumeNamedCount(std::string_view& text, std::string_view& name,
                       uint64_t& count);

// Takes ":LOCATION" off the end of a frame, if it has one.
std::optional<LineLocation> ConsumeCallSite(std::string_view& frame);

// Whether `name` reads back as itself from all of `roles`. The format has no
// escapes.
bool IsWritableAsText(std::string_view name, unsigned roles);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_GRAMMAR_H_
