// The libFuzzer target for compressed files. Any bytes decompress alike however
// they are cut into pieces, and come back from being compressed.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "file/byte_stream.h"
#include "file/compression/codec.h"
#include "file/compression/decompressor.h"
#include "slimprof/output.h"

namespace slimprof::internal {
namespace {

void Require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", claim);
  std::abort();
}

class Pieces final : public ByteStream {
 public:
  Pieces(std::string_view bytes, size_t size) : rest_(bytes), size_(size) {}

  // A copy, so that a sanitizer sees any use of an earlier piece.
  absl::StatusOr<std::string_view> Next() override {
    piece_ = std::make_unique<std::string>(rest_.substr(0, size_));
    rest_.remove_prefix(piece_->size());
    return std::string_view(*piece_);
  }

 private:
  std::string_view rest_;
  size_t size_;
  std::unique_ptr<std::string> piece_;
};

// The content, or its first mebibyte. None after an error.
std::optional<std::string> Decompress(std::string_view bytes,
                                      size_t piece_size) {
  Decompressor decompressor(std::make_unique<Pieces>(bytes, piece_size),
                            "input");
  std::string content;
  while (content.size() < size_t{1} << 20U) {
    const absl::StatusOr<std::string_view> piece = decompressor.Next();
    if (!piece.ok()) return std::nullopt;
    if (piece->empty()) {
      Require(decompressor.source_bytes() == bytes.size(), "all input is used");
      break;
    }
    content += *piece;
  }
  return content;
}

std::string Compress(std::string_view bytes, Codec codec) {
  auto sink = std::make_unique<StringOutput>();
  const std::string& compressed = sink->bytes();
  const auto output = CompressInto(std::move(sink), codec, "output");
  Require(output->Append(bytes).ok() && output->Commit().ok(), "it packs");
  return compressed;
}

void Try(std::string_view bytes) {
  const size_t piece_size = 1 + (bytes.size() % 13);
  const auto whole = Decompress(bytes, bytes.size());
  const auto cut = Decompress(bytes, piece_size);
  const std::optional<Codec> codec = CodecOfContent(bytes);
  // libzstd checks more of a frame's sizes when it gets the frame in pieces.
  Require(whole == cut || (codec == Codec::kZstd && (!whole || !cut)),
          "the size of the pieces does not matter");
  if (codec || bytes.size() >= size_t{1} << 19U) return;
  Require(whole == bytes, "plain bytes pass through");
  std::string compressed =
      Compress(bytes, static_cast<Codec>(bytes.size() % 4));
  Require(Decompress(compressed, piece_size) == bytes,
          "packed bytes come back");
  compressed.pop_back();
  Require(!Decompress(compressed, piece_size),
          "a file that is cut short is refused");
}

}  // namespace
}  // namespace slimprof::internal

// A header may claim a window of gigabytes. That takes no memory until it is
// filled, except under the sanitizer, so there such a request is refused.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=80";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  slimprof::internal::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}
