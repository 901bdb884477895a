#include "file/input.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/memory.h"
#include "file/byte_stream.h"
#include "file/compression/codec.h"
#include "file/compression/decompressor.h"
#include "file/descriptor.h"

namespace slimprof::internal {
namespace {

// A multiple of any page size, and large enough to make system calls rare.
constexpr size_t kReleaseBytes = size_t{512} << 10U;

absl::StatusOr<bool> IsCompressed(const Descriptor& file) {
  std::array<char, kCodecMagicBytes> start = {};
  const ssize_t got = pread(file.number(), start.data(), start.size(), 0);
  if (got < 0) return file.LastError();
  return CodecOfContent({start.data(), static_cast<size_t>(got)}).has_value();
}

}  // namespace

Input::Input(const std::string& name) : name_(PrintablePath(name)) {}

void Input::Show(std::string_view bytes) {
  bytes_ = bytes;
  stored_size_ = bytes.size();
}

absl::StatusOr<InputPtr> Input::Open(const std::string& path, bool decompress) {
  ASSIGN_OR_RETURN(Descriptor file, Descriptor::OpenToRead(path));
  struct stat info = {};
  if (fstat(file.number(), &info) != 0) return file.LastError();
  bool streamed = !S_ISREG(info.st_mode) || info.st_size == 0 || path == "-";
  if (!streamed && decompress) {
    ASSIGN_OR_RETURN(streamed, IsCompressed(file));
  }
  if (streamed) {
    ASSIGN_OR_RETURN(auto stream, StreamFile(std::move(file)));
    return ReadWhole(std::move(stream), path, decompress);
  }
  return Map(file, path);
}

absl::StatusOr<InputPtr> Input::Map(const Descriptor& file,
                                    const std::string& name) {
  struct stat info = {};
  if (fstat(file.number(), &info) != 0) return file.LastError();
  std::shared_ptr<Input> input(new Input(name));
  absl::Status mapped = input->mapping_.Map(file, info, input->name_);
  if (mapped.ok()) {
    input->Show(input->mapping_.bytes());
    return input;
  }
  if (mapped == OutOfMemoryError()) return mapped;
  // Some file systems, such as FUSE with direct I/O, can only be read.
  ASSIGN_OR_RETURN(Descriptor copy,
                   Descriptor::Duplicate(file.number(), file.name()));
  if (lseek(copy.number(), 0, SEEK_SET) != 0) return copy.LastError();
  ASSIGN_OR_RETURN(auto stream, StreamFile(std::move(copy)));
  return ReadWhole(std::move(stream), name, /*decompress=*/false);
}

absl::StatusOr<InputPtr> Input::ReadWhole(std::unique_ptr<ByteStream> stream,
                                          const std::string& name,
                                          bool decompress) {
  std::shared_ptr<Input> input(new Input(name));
  std::optional<Decompressor> decompressor;
  ByteStream& content =
      decompress ? decompressor.emplace(std::move(stream), name) : *stream;
  HeapBlock& block = input->block_;
  size_t size = 0;
  for (;;) {
    ASSIGN_OR_RETURN(const std::string_view piece, content.Next());
    if (piece.empty()) break;
    const size_t end = size + piece.size();
    if (decompressor &&
        ExceedsDecompressionLimit(end, decompressor->source_bytes())) {
      return OutOfRange(
          input->name_, ": its first ", decompressor->source_bytes(),
          " bytes unpack to ", end, "; past ", kDecompressionAllowance >> 20U,
          " MiB the limit is ", kMaxDecompressionRatio,
          " times the compressed size, so unpack it first if you trust it");
    }
    if (end > block.size()) block.Resize(end + (size / 2));
    Prefault(block.data() + size, piece.size());
    std::ranges::copy(piece, block.data() + size);
    size = end;
  }
  block.Resize(size);
  input->Show({block.data(), size});
  if (decompressor) input->stored_size_ = decompressor->source_bytes();
  return input;
}

InputPtr Input::FromBytes(std::string bytes, const std::string& name) {
  std::shared_ptr<Input> input(new Input(name));
  input->string_ = std::move(bytes);
  input->Show(input->string_);
  return input;
}

InputPtr Input::FromBlock(HeapBlock bytes, const std::string& name) {
  std::shared_ptr<Input> input(new Input(name));
  input->block_ = std::move(bytes);
  input->Show({input->block_.data(), input->block_.size()});
  return input;
}

absl::StatusOr<InputPtr> Input::Decompress(std::string bytes,
                                           const std::string& name) {
  if (!CodecOfContent(bytes)) return FromBytes(std::move(bytes), name);
  return ReadWhole(StreamBytes(bytes), name, /*decompress=*/true);
}

// Both ends round down, so that consecutive ranges release everything.
void Input::Release(std::string_view range) const {
  if (!mapping_.mapped() || range.empty()) return;
  const auto offset = static_cast<size_t>(range.data() - bytes_.data());
  const size_t begin = offset / kReleaseBytes * kReleaseBytes;
  const size_t end = (offset + range.size()) / kReleaseBytes * kReleaseBytes;
  if (begin == end) return;
  madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
}

void Input::AddMemoryUsage(MemoryUsage& usage) const {
  if (mapping_.mapped()) {
    usage.mapped += bytes_.size();
  } else {
    usage.records += bytes_.size();
    usage.slack += string_.capacity() - string_.size();
  }
}

}  // namespace slimprof::internal
