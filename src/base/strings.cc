#include "base/strings.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"

namespace slimprof::internal {
namespace {

// The length of the character that `text` begins with, or 0 if that is not
// UTF-8. The ranges are those of RFC 3629, section 4.
size_t CharacterBytes(std::string_view text) {
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(text[i]); };
  const uint8_t lead = byte(0);
  if (lead < 0x80) return 1;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  const int lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const int highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  for (size_t i = 2; i < length; ++i) {
    if (byte(i) < 0x80 || byte(i) > 0xbf) return 0;
  }
  return length;
}

// Beside C0 and C1, these are Unicode's controls of direction, which reorder
// the rest of a line, and its separators of lines and paragraphs.
bool IsControl(std::string_view character) {
  if (character.size() == 1) return absl::ascii_iscntrl(character[0]);
  uint32_t code =
      static_cast<uint8_t>(character[0]) & (0x7fU >> character.size());
  for (const char byte : character.substr(1))
    code = code << 6U | (static_cast<uint8_t>(byte) & 0x3fU);
  return code <= 0x9f || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string Printable(std::string_view text) {
  return absl::CHexEscape(ToAbsl(text));
}

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const size_t length = CharacterBytes(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

bool IsPlainText(std::string_view text) {
  while (!text.empty()) {
    const size_t length = CharacterBytes(text);
    if (length == 0 || IsControl(text.substr(0, length))) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string PrintablePath(std::string_view path) {
  std::string shown;
  while (!path.empty()) {
    const size_t length = CharacterBytes(path);
    const std::string_view next = path.substr(0, std::max<size_t>(length, 1));
    if (length == 0 || IsControl(next)) {
      shown += Printable(next);
    } else {
      shown += next;
    }
    path.remove_prefix(next.size());
  }
  return shown;
}

std::string Quote(std::string_view text) {
  constexpr size_t kShownBytes = 200;
  return Cat("\"", Printable(text.substr(0, kShownBytes)),
             text.size() > kShownBytes ? "\"..." : "\"");
}

}  // namespace slimprof::internal
