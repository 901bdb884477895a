#include "trace/trace_stream.h"

#include <array>
#include <filesystem>
#include <utility>

#include "base/errors.h"
#include "file/byte_stream.h"
#include "trace/perf_records.h"

namespace slimprof::internal::trace {
namespace {

constexpr size_t kHeadBytes = size_t{64} << 10U;
// Traces compress far better than profiles: with --call-graph dwarf,65528 each
// sample copies the same 64 KiB of stack, and zstd has reached 1,400.
constexpr uint64_t kMaxCopyRatio = 8192;

// Empty unless `path` is a regular file.
std::string FirstBytes(const std::string& path) {
  std::error_code error;
  if (path == "-" || !std::filesystem::is_regular_file(path, error)) return "";
  const absl::StatusOr<Descriptor> file = Descriptor::OpenToRead(path);
  std::array<char, kCodecMagicBytes> bytes;
  return {bytes.data(), file.ok() ? file->Read(bytes).value_or(0) : 0};
}

}  // namespace

bool IsPerfDirectory(const std::string& path) {
  return FirstBytes(path + "/data").starts_with(kPerfMagic);
}

absl::StatusOr<TraceStream> TraceStream::Open(const std::string& path,
                                              InputPtr bytes) {
  TraceStream stream;
  stream.path_ = IsPerfDirectory(path) ? path + "/data" : path;
  stream.name_ = PrintablePath(stream.path_);
  stream.bytes_ = std::move(bytes);
  if (const std::string start = FirstBytes(stream.path_);
      stream.bytes_ == nullptr && !start.empty() && !CodecOfContent(start)) {
    ASSIGN_OR_RETURN(stream.bytes_,
                     Input::Open(stream.path_, /*decompress=*/false));
  }
  if (stream.bytes_ != nullptr) {
    stream.head_ = stream.bytes_->bytes().substr(0, kHeadBytes);
    stream.stored_size_ = stream.bytes_->bytes().size();
    return stream;
  }
  ASSIGN_OR_RETURN(Descriptor file, Descriptor::OpenToRead(stream.path_));
  ASSIGN_OR_RETURN(auto source, StreamFile(std::move(file)));
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(stream.path_, error);
  if (!error && path != "-") stream.stored_size_ = size;
  stream.content_ =
      std::make_unique<Decompressor>(std::move(source), stream.path_);
  while (!stream.ended_ && stream.head_.size() < kHeadBytes) {
    ASSIGN_OR_RETURN(const std::string_view piece, stream.content_->Next());
    stream.ended_ = piece.empty();
    stream.head_ += piece;
  }
  return stream;
}

absl::StatusOr<std::string_view> TraceStream::Next() {
  if (bytes_ != nullptr) {
    bytes_->Release(last_);
    last_ = bytes_->bytes().substr(taken_, kHeadBytes);
    taken_ += last_.size();
    if (last_.empty()) RETURN_IF_ERROR(bytes_->CheckUnchanged());
    return last_;
  }
  if (!std::exchange(head_taken_, true)) return head_;
  if (ended_) return std::string_view();
  ASSIGN_OR_RETURN(const std::string_view piece, content_->Next());
  ended_ = piece.empty();
  return piece;
}

absl::StatusOr<InputPtr> TraceStream::Whole() {
  if (bytes_ != nullptr) return bytes_;
  ASSIGN_OR_RETURN(
      Descriptor copy,
      Descriptor::Adopt(OpenScratch(), "a temporary copy of " + path_));
  for (uint64_t size = 0;;) {
    ASSIGN_OR_RETURN(const std::string_view piece, Next());
    if (piece.empty()) return Input::Map(copy, path_);
    size += piece.size();
    if (size > kDecompressionAllowance &&
        size / kMaxCopyRatio > stored_bytes_read()) {
      return OutOfRange(
          name_, ": its first ", stored_bytes_read(), " bytes unpack to ", size,
          "; past ", kDecompressionAllowance >> 20U, " MiB the limit is ",
          kMaxCopyRatio,
          " times the compressed size, so unpack it first if you trust it");
    }
    RETURN_IF_ERROR(copy.Write(piece));
  }
}

}  // namespace slimprof::internal::trace
