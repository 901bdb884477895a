#ifndef SLIMPROF_FILE_COMPRESSION_DECOMPRESSOR_H_
#define SLIMPROF_FILE_COMPRESSION_DECOMPRESSOR_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "file/byte_stream.h"
#include "file/compression/codec.h"

namespace slimprof::internal {

// The content of a stream that may be compressed, as its first bytes tell. It
// holds one piece and the codec's window, however long the stream is.
//
// The end comes only when the source has been read whole and every checksum
// has matched; until then a piece may hold damaged data. Members may follow
// one another, with zeros after any. A second layer of compression is refused.
class Decompressor final : public ByteStream {
 public:
  // Errors call the source `name`.
  Decompressor(std::unique_ptr<ByteStream> source, std::string_view name);

  absl::StatusOr<std::string_view> Next() override;

  // How much of the source the pieces so far took.
  uint64_t source_bytes() const { return fetched_ - pending_.size(); }

 private:
  absl::Status Start();
  // Leaves `pending_` empty only at the end of the source.
  absl::Status Fetch();
  // Fills the buffer, unless the content ends first.
  absl::StatusOr<std::string_view> Decode();
  absl::Status Failure(const absl::Status& cause) const;

  std::unique_ptr<ByteStream> source_;  // Null once it has ended.
  std::string name_;
  std::string head_;          // The first pieces, if they had to be joined.
  std::string_view pending_;  // Fetched and not yet used.
  uint64_t fetched_ = 0;
  bool started_ = false;
  std::optional<Codec> codec_;
  std::unique_ptr<Coder> decoder_;
  bool in_member_ = false;
  std::string buffer_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_COMPRESSION_DECOMPRESSOR_H_
