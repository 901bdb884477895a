#ifndef SLIMPROF_FILE_ROPE_H_
#define SLIMPROF_FILE_ROPE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/byte_buffer.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "slimprof/output.h"

namespace slimprof::internal {

// Output that must wait for a header that gives its size. It grows in pieces,
// so nothing is copied twice, and pipes need no seek.
class Rope {
 public:
  uint64_t size() const { return size_; }
  const std::vector<ByteBuffer>& pieces() const { return pieces_; }

  void Append(std::string_view bytes) {
    size_ += bytes.size();
    while (!bytes.empty()) {
      if (pieces_.empty() ||
          pieces_.back().size() == pieces_.back().capacity()) {
        pieces_.emplace_back().Reserve(
            std::clamp<size_t>(size_, 256, size_t{1} << 20U));
      }
      ByteBuffer& piece = pieces_.back();
      const size_t fitting =
          std::min(bytes.size(), piece.capacity() - piece.size());
      piece.Append(bytes.substr(0, fitting));
      bytes.remove_prefix(fitting);
    }
  }
  // With a NUL after it.
  void AppendString(std::string_view text) {
    Append(text);
    AppendFixed('\0');
  }
  void AppendUleb(auto... values) {
    std::array<char, sizeof...(values) * kMaxUlebBytes> bytes;
    char* end = bytes.data();
    ((end = PutUleb(end, values)), ...);
    Append({bytes.data(), end});
  }
  void AppendFixed(auto... values) {
    (Append({reinterpret_cast<const char*>(&values), sizeof(values)}), ...);
  }

  absl::Status WriteTo(Output& output) const {
    for (const ByteBuffer& piece : pieces_)
      RETURN_IF_ERROR(output.Append(piece.view()));
    return absl::OkStatus();
  }

 private:
  std::vector<ByteBuffer> pieces_;
  uint64_t size_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_ROPE_H_
