#ifndef SLIMPROF_IO_TEXT_TEXT_BUFFER_H_
#define SLIMPROF_IO_TEXT_TEXT_BUFFER_H_

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/byte_buffer.h"
#include "storage/name_table.h"

namespace slimprof::internal {

// Appends the pieces of a profile, as text, to a buffer that outlives it.
class TextBuffer {
 public:
  struct Indent {
    size_t spaces;
  };

  TextBuffer(const NameTable& names, ByteBuffer& out)
      : names_(names), out_(out) {}

  template <typename... Pieces>
  void Put(const Pieces&... pieces) {
    (PutOne(pieces), ...);
  }

 private:
  void PutOne(std::string_view text) { out_.Append(text); }
  void PutOne(char c) { out_.Commit(std::fill_n(out_.Reserve(1), 1, c)); }
  void PutOne(Indent indent) {
    out_.Commit(std::fill_n(out_.Reserve(indent.spaces), indent.spaces, ' '));
  }
  void PutOne(uint32_t number) { PutOne(uint64_t{number}); }
  void PutOne(uint64_t number) {
    constexpr size_t kMaxDigits = 20;
    char* room = out_.Reserve(kMaxDigits);
    out_.Commit(std::to_chars(room, room + kMaxDigits, number).ptr);
  }
  void PutOne(LineLocation where) {
    PutOne(where.line);
    if (where.discriminator != 0) Put('.', where.discriminator);
  }
  void PutOne(NameId id) {
    const NameRef name = names_.Get(id, scratch_);
    if (name.has_text()) {
      PutOne(name.text());
    } else {
      PutOne(static_cast<uint64_t>(name.guid()));
    }
  }

  const NameTable& names_;
  ByteBuffer& out_;
  std::string scratch_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_TEXT_BUFFER_H_
