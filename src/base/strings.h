// Text for messages, and the bridge to Abseil's string_view, which some
// distributions build as a type of its own.
#ifndef SLIMPROF_BASE_STRINGS_H_
#define SLIMPROF_BASE_STRINGS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "slimprof/common.h"

namespace slimprof::internal {

inline absl::string_view ToAbsl(std::string_view text) {
  return {text.data(), text.size()};
}

inline std::string_view ToStd(absl::string_view text) {
  return {text.data(), text.size()};
}

// `text` with every byte escaped that a terminal might obey.
std::string Printable(std::string_view text);

bool IsUtf8(std::string_view text);

// A path as messages show it. Unlike a name, it keeps its UTF-8, unless
// that is invalid or holds a control character.
std::string PrintablePath(std::string_view path);

// "PATH: what `error_number` means".
absl::Status FileError(std::string_view path, int error_number);

// Input text as messages show it: printable, in double quotes and cut if long.
std::string Quote(std::string_view text);

// `status` with "`prefix`: " before its message.
absl::Status WithPrefix(std::string_view prefix, const absl::Status& status);

inline void Warn(const WarningHandler& warn, std::string_view message) {
  if (warn) warn(message);
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_STRINGS_H_
