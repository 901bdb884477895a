#include "file/compression/zlib_block.h"

#include <libdeflate.h>
#include <zlib.h>

#include <array>
#include <new>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"

namespace slimprof::internal {

absl::StatusOr<Rope> Deflate(const Rope& raw) {
  z_stream stream = {};
  if (deflateInit(&stream, Z_BEST_COMPRESSION) != Z_OK)
    return OutOfMemoryError();
  const absl::Cleanup end = [&stream] { deflateEnd(&stream); };
  Rope compressed;
  std::array<char, 16384> room;
  for (const ByteBuffer& piece : raw.pieces()) {
    stream.next_in = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_in = static_cast<uInt>(piece.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(room.data());
      stream.avail_out = room.size();
      deflate(&stream, &piece == &raw.pieces().back() ? Z_FINISH : Z_NO_FLUSH);
      compressed.Append({room.data(), room.size() - stream.avail_out});
    } while (stream.avail_out == 0);
  }
  return compressed;
}

absl::StatusOr<Rope> DeflateFast(Rope raw) {
  constexpr int kLevel = 6;
  libdeflate_compressor* const deflater = libdeflate_alloc_compressor(kLevel);
  if (deflater == nullptr) return OutOfMemoryError();
  const absl::Cleanup end = [deflater] {
    libdeflate_free_compressor(deflater);
  };
  ByteBuffer whole;  // It has no streaming interface.
  whole.Reserve(raw.size());
  for (const ByteBuffer& piece : raw.pieces()) whole.Append(piece.view());
  raw = {};
  ByteBuffer room;
  const size_t bound = libdeflate_zlib_compress_bound(deflater, whole.size());
  char* const out = room.Reserve(bound);
  Rope compressed;
  compressed.Append({out, libdeflate_zlib_compress(deflater, whole.data(),
                                                   whole.size(), out, bound)});
  return compressed;
}

std::optional<HeapBlock> Inflate(std::string_view stream, size_t size) {
  HeapBlock bytes;
  bytes.Resize(size);
  libdeflate_decompressor* const inflater = libdeflate_alloc_decompressor();
  if (inflater == nullptr) throw std::bad_alloc();
  const libdeflate_result result = libdeflate_zlib_decompress(
      inflater, stream.data(), stream.size(), bytes.data(), size, nullptr);
  libdeflate_free_decompressor(inflater);
  if (result != LIBDEFLATE_SUCCESS) return std::nullopt;
  return bytes;
}

}  // namespace slimprof::internal
