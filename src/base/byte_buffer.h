#ifndef SLIMPROF_BASE_BYTE_BUFFER_H_
#define SLIMPROF_BASE_BYTE_BUFFER_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>

#include "base/memory.h"

namespace slimprof::internal {

// Bytes that an encoder writes through a bare pointer, after one check for a
// whole run of fields. Unlike std::string, it does not clear what it reserves.
class ByteBuffer {
 public:
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  char* data() const { return bytes_.get(); }
  std::string_view view() const { return {bytes_.get(), size_}; }

  // Room for `bytes` after the end. It may move the contents.
  char* Reserve(size_t bytes) {
    if (bytes > capacity_ - size_) [[unlikely]] {
      Reallocate(std::max(size_ + bytes, 2 * capacity_));
    }
    return bytes_.get() + size_;
  }
  // Takes what was written to the reserved room, up to `end`.
  void Commit(const void* end) {
    size_ = static_cast<size_t>(static_cast<const char*>(end) - bytes_.get());
  }
  void Append(std::string_view bytes) {
    Commit(std::copy(bytes.begin(), bytes.end(), Reserve(bytes.size())));
  }
  void Clear() { size_ = 0; }

  // The contents in a buffer of just their size and `padding` zeros.
  ByteBuffer TightCopy(size_t padding = 0) const {
    ByteBuffer copy;
    Prefault(copy.Reserve(size_ + padding), size_);
    std::fill_n(copy.data() + size_, padding, '\0');
    copy.Append(view());
    return copy;
  }

 private:
  void Reallocate(size_t capacity) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): uninitialised bytes.
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    Prefault(larger.get(), std::min(capacity, size_ + (size_ / 2)));
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<char[]> bytes_;  // NOLINT(modernize-avoid-c-arrays)
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_BYTE_BUFFER_H_
