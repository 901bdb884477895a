#ifndef SLIMPROF_FILE_BYTE_STREAM_H_
#define SLIMPROF_FILE_BYTE_STREAM_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "file/descriptor.h"

namespace slimprof::internal {

// Bytes that arrive in pieces of any size, for one thread at a time.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // The next piece, which lives until the next call. An empty one is the end.
  // After that, or an error, it must not be called again.
  virtual absl::StatusOr<std::string_view> Next() = 0;
};

// `bytes` must outlive the stream.
std::unique_ptr<ByteStream> StreamBytes(std::string_view bytes);

// A regular file that changes meanwhile gives an error in place of the end. So
// does a pipe or a device at once, if its first bytes can begin no input.
absl::StatusOr<std::unique_ptr<ByteStream>> StreamFile(Descriptor file);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_BYTE_STREAM_H_
