#ifndef SLIMPROF_IO_TEXT_TEXT_BUFFER_H_
#define SLIMPROF_IO_TEXT_TEXT_BUFFER_H_

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/byte_buffer.h"
#include "slimprof/name.h"
#include "slimprof/types.h"

namespace slimprof::internal {

// Appends the pieces of a line to a buffer that outlives it, with one check for
// room.
class TextBuffer {
 public:
  struct Indent {
    size_t spaces;
  };

  explicit TextBuffer(ByteBuffer& out) : out_(out) {}

  template <typename... Pieces>
  [[gnu::always_inline]] void Put(const Pieces&... pieces) {
    char* to = out_.Reserve((Room(pieces) + ...));
    ((to = Write(to, pieces)), ...);
    out_.Commit(to);
  }

 private:
  static constexpr size_t kMaxDigits = 20;
  static constexpr size_t kUsualIndent = 16;

  static size_t Room(char /*c*/) { return 1; }
  static char* Write(char* to, char c) { return std::fill_n(to, 1, c); }

  static size_t Room(std::string_view text) { return text.size(); }
  static char* Write(char* to, std::string_view text) {
    return std::copy(text.begin(), text.end(), to);
  }
  static size_t Room(const char* text) { return Room(std::string_view(text)); }
  static char* Write(char* to, const char* text) {
    return Write(to, std::string_view(text));
  }

  static size_t Room(Indent indent) { return indent.spaces + kUsualIndent; }
  static char* Write(char* to, Indent indent) {
    std::memset(to, ' ', kUsualIndent);  // One store, and no call.
    if (indent.spaces > kUsualIndent) std::memset(to, ' ', indent.spaces);
    return to + indent.spaces;
  }

  static size_t Room(uint64_t /*number*/) { return kMaxDigits; }
  static char* Write(char* to, uint64_t number) {
    if (number < 10) return Write(to, static_cast<char>('0' + number));
    return std::to_chars(to, to + kMaxDigits, number).ptr;
  }

  static size_t Room(LineLocation /*where*/) { return (2 * kMaxDigits) + 1; }
  static char* Write(char* to, LineLocation where) {
    to = Write(to, uint64_t{where.line});
    return where.discriminator == 0
               ? to
               : Write(Write(to, '.'), uint64_t{where.discriminator});
  }

  static size_t Room(NameRef name) { return name.text().size() + kMaxDigits; }
  static char* Write(char* to, NameRef name) {
    return name.has_text() ? Write(to, name.text())
                           : Write(to, static_cast<uint64_t>(name.guid()));
  }

  ByteBuffer& out_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_TEXT_BUFFER_H_
