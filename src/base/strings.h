// Text for messages, and the bridge to Abseil's string_view, which some
// distributions build as a type of its own.
#ifndef SLIMPROF_BASE_STRINGS_H_
#define SLIMPROF_BASE_STRINGS_H_

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace slimprof::internal {

inline absl::string_view ToAbsl(std::string_view text) {
  return {text.data(), text.size()};
}

inline std::string_view ToStd(absl::string_view text) {
  return {text.data(), text.size()};
}

inline absl::string_view Piece(std::string_view text) { return ToAbsl(text); }
template <typename T>
const T& Piece(const T& piece) {
  return piece;  // NOLINT(bugprone-return-const-ref-from-parameter): for Cat().
}

// Joins strings of any type, and numbers.
std::string Cat(const auto&... pieces) {
  return absl::StrCat(Piece(pieces)...);
}

// `text` with every byte escaped that a terminal might obey.
std::string Printable(std::string_view text);

bool IsUtf8(std::string_view text);
// Whether it is UTF-8 without a control character, such as ESC or U+202E.
bool IsPlainText(std::string_view text);

// A path as messages show it. Unlike a name, it keeps its UTF-8, unless
// that is invalid or holds a control character.
std::string PrintablePath(std::string_view path);

// Input text as messages show it: printable, in double quotes and cut if long.
std::string Quote(std::string_view text);

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_STRINGS_H_
