// The pieces of a line of the text format. Nothing here keeps state, and the
// writer uses the same rules to tell which names it can write.
#ifndef SLIMPROF_IO_TEXT_GRAMMAR_H_
#define SLIMPROF_IO_TEXT_GRAMMAR_H_

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "file/lists.h"
#include "names/name_table.h"
#include "slimprof/types.h"
#include "storage/profile/survey.h"

namespace slimprof::internal {

inline constexpr std::string_view kVtablesKeyword = "vtables ";
inline constexpr size_t kNotFound = std::string_view::npos;

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

inline constexpr uint64_t kEachByte = 0x0101010101010101;

// Takes decimal digits off the front of `text`, if they fit in `value`. Their
// number is hard to predict, so up to seven are converted without a branch.
template <typename T>
[[gnu::always_inline]] inline bool ConsumeNumber(std::string_view& text,
                                                 T& value) {
  uint64_t digits =
      text.size() < 8 ? 0 : Load<uint64_t>(text.data()) ^ ('0' * kEachByte);
  const uint64_t others =
      (digits | (digits + (6 * kEachByte))) & (0xf0 * kEachByte);
  if (others == 0) [[unlikely]] {
    T parsed = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), parsed);
    if (error != std::errc()) return false;
    text.remove_prefix(end - text.data());
    value = parsed;
    return true;
  }
  const unsigned length = std::countr_zero(others) / 8;
  if (length == 0) return false;
  digits <<= 64 - (8 * length);
  digits = ((digits * 10) + (digits >> 8U)) & 0x00ff00ff00ff00ff;
  digits = ((digits * 100) + (digits >> 16U)) & 0x0000ffff0000ffff;
  value = static_cast<uint32_t>((digits * 10000) + (digits >> 32U));
  text.remove_prefix(length);
  return true;
}

template <typename T>
bool ParseNumber(std::string_view text, T& value) {
  return ConsumeNumber(text, value) && text.empty();
}

// LINE or LINE.DISCRIMINATOR. It does not check the line's range.
[[gnu::always_inline]] inline bool ConsumeLocation(std::string_view& text,
                                                   LineLocation& where) {
  where = {};
  if (!ConsumeNumber(text, where.line)) return false;
  if (!text.starts_with('.')) return true;
  text.remove_prefix(1);
  return ConsumeNumber(text, where.discriminator);
}

// Takes ":NUMBER" off the end of `text`. It is faster if `slack` more bytes can
// be read, of which the first is no digit.
[[gnu::always_inline]] inline bool ConsumeLastField(std::string_view& text,
                                                    uint64_t& value,
                                                    size_t slack = 0) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return false;
  std::string_view number(text.data() + colon + 1,
                          text.size() - colon - 1 + slack);
  if (!ConsumeNumber(number, value) || number.size() != slack) return false;
  text = text.substr(0, colon);
  return true;
}

// Indentation is hard to predict too, so it is measured 16 bytes at a time.
[[gnu::always_inline]] inline std::string_view SkipSpaces(
    std::string_view text) {
  while (text.size() >= 16) {
    const uint64_t first = Load<uint64_t>(text.data()) ^ (' ' * kEachByte);
    const uint64_t second = Load<uint64_t>(text.data() + 8) ^ (' ' * kEachByte);
    const unsigned spaces = (std::countr_zero(first) +
                             (first == 0 ? std::countr_zero(second) : 0)) /
                            8;
    text.remove_prefix(spaces);
    if (spaces < 16) return text;
  }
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
