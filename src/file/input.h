#ifndef SLIMPROF_FILE_INPUT_H_
#define SLIMPROF_FILE_INPUT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/memory.h"
#include "file/file_mapping.h"
#include "slimprof/common.h"

namespace slimprof::internal {

class ByteStream;
class Input;
using InputPtr = std::shared_ptr<const Input>;

// Content is decompressed into memory only while it stays within this size, or
// within this multiple of the compressed bytes that it came from. The ratio is
// half of what gzip makes of zeros, and far above what it makes of a profile.
inline constexpr uint64_t kDecompressionAllowance = uint64_t{32} << 20U;
inline constexpr uint64_t kMaxDecompressionRatio = 512;

constexpr bool ExceedsDecompressionLimit(uint64_t decompressed,
                                         uint64_t compressed) {
  return decompressed > kDecompressionAllowance &&
         decompressed / kMaxDecompressionRatio > compressed;
}

// The bytes of a file, mapped or in memory. It holds no file descriptor, and
// nothing may be read past the end of bytes(). Safe from many threads.
class Input {
 public:
  // Maps a regular file, and reads anything else to its end. "-" is
  // standard input. With `decompress`, it decompresses what is compressed.
  static absl::StatusOr<InputPtr> Open(const std::string& path,
                                       bool decompress);
  // Maps all of a regular file that is open, and not empty. One that cannot be
  // mapped is read.
  static absl::StatusOr<InputPtr> Map(const Descriptor& file,
                                      const std::string& name);
  static InputPtr FromBytes(std::string bytes, const std::string& name);
  static InputPtr FromBlock(HeapBlock bytes, const std::string& name);
  // As FromBytes(), but it decompresses what is compressed.
  static absl::StatusOr<InputPtr> Decompress(std::string bytes,
                                             const std::string& name);

  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // What messages call it.
  const std::string& name() const { return name_; }
  std::string_view bytes() const { return bytes_; }
  // The size before decompressing.
  uint64_t stored_size() const { return stored_size_; }

  // An error if bytes() may differ from what they were. It makes a system call.
  absl::Status CheckUnchanged() const { return mapping_.CheckUnchanged(); }

  // Lets the pages around `range` leave resident memory. They stay readable.
  void Release(std::string_view range) const;
  void AddMemoryUsage(MemoryUsage& usage) const;

 private:
  explicit Input(const std::string& name);

  static absl::StatusOr<InputPtr> ReadWhole(std::unique_ptr<ByteStream> stream,
                                            const std::string& name,
                                            bool decompress);
  void Show(std::string_view bytes);

  std::string name_;
  // One of these three holds the bytes.
  std::string string_;
  HeapBlock block_;
  FileMapping mapping_;
  std::string_view bytes_;
  uint64_t stored_size_ = 0;
};

// What a file that begins with `bytes` is, as in "it is a web page", if that is
// something that people mistake for a profile. Null for anything else.
const char* DescribeOtherFile(std::string_view bytes);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_INPUT_H_
