// The general compression formats that a whole file may be packed with.
#ifndef SLIMPROF_FILE_COMPRESSION_CODEC_H_
#define SLIMPROF_FILE_COMPRESSION_CODEC_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace slimprof::internal {

enum class Codec : uint8_t { kGzip, kBzip2, kXz, kZstd };

// CodecOfContent() looks no further than this.
inline constexpr size_t kCodecMagicBytes = 10;

std::optional<Codec> CodecOfContent(std::string_view start);
// By the ending: .gz, .bz2, .xz or .zst.
std::optional<Codec> CodecOfPath(std::string_view path);

const char* CodecName(Codec codec);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_COMPRESSION_CODEC_H_
