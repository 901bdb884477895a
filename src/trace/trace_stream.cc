#include "trace/trace_stream.h"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>

#include "base/errors.h"
#include "file/byte_stream.h"

namespace slimprof::internal::trace {
namespace {

// Empty unless `path` is a regular file.
std::string FirstBytes(const std::string& path) {
  std::error_code error;
  if (path == "-" || !std::filesystem::is_regular_file(path, error)) return "";
  const absl::StatusOr<Descriptor> file = Descriptor::OpenToRead(path);
  std::array<char, 8> bytes;
  return {bytes.data(), file.ok() ? file->Read(bytes).value_or(0) : 0};
}

}  // namespace

bool IsPerfDirectory(const std::string& path) {
  return FirstBytes(path + "/data") == "PERFILE2";
}

absl::StatusOr<TraceStream> TraceStream::Open(const std::string& path,
                                              InputPtr bytes) {
  constexpr size_t kHeadBytes = size_t{64} << 10U;
  TraceStream stream;
  stream.path_ = IsPerfDirectory(path) ? path + "/data" : path;
  stream.name_ = PrintablePath(stream.path_);
  stream.bytes_ = std::move(bytes);
  std::unique_ptr<ByteStream> source;
  if (stream.bytes_ != nullptr) {
    source = StreamBytes(stream.bytes_->bytes());
  } else {
    ASSIGN_OR_RETURN(Descriptor file, Descriptor::OpenToRead(stream.path_));
    ASSIGN_OR_RETURN(source, StreamFile(std::move(file)));
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(stream.path_, error);
    if (!error && path != "-") stream.stored_size_ = size;
  }
  stream.content_ = std::make_unique<Unpacker>(std::move(source), stream.path_);
  while (!stream.ended_ && stream.head_.size() < kHeadBytes) {
    ASSIGN_OR_RETURN(const std::string_view piece, stream.content_->Next());
    stream.ended_ = piece.empty();
    stream.head_ += piece;
  }
  return stream;
}

absl::StatusOr<std::string_view> TraceStream::Next() {
  if (!std::exchange(head_taken_, true)) return head_;
  if (ended_) return std::string_view();
  ASSIGN_OR_RETURN(const std::string_view piece, content_->Next());
  ended_ = piece.empty();
  return piece;
}

absl::StatusOr<Descriptor> TraceStream::AsFile() {
  if (bytes_ == nullptr && FirstBytes(path_) == head_.substr(0, 8))
    return Descriptor::OpenToRead(path_);
  ASSIGN_OR_RETURN(
      Descriptor copy,
      Descriptor::Adopt(OpenScratch(), "a temporary copy of " + path_));
  for (;;) {
    ASSIGN_OR_RETURN(const std::string_view piece, Next());
    if (piece.empty()) return copy;
    RETURN_IF_ERROR(copy.Write(piece));
  }
}

}  // namespace slimprof::internal::trace
