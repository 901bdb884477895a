#include "file/compression/codec.h"

#include <array>

namespace slimprof::internal {
namespace {

using std::string_view_literals::operator""sv;

// The first letters could begin a text, so the mark of the first block, or of
// the end of an empty stream, must follow them.
bool IsBzip2(std::string_view start) {
  if (start.size() < kCodecMagicBytes || !start.starts_with("BZh"))
    return false;
  const std::string_view mark = start.substr(4, 6);
  return start[3] >= '1' && start[3] <= '9' &&
         (mark == "1AY&SY" || mark == "\x17rE8P\x90");
}

bool IsZstdSkippableFrame(std::string_view start) {
  return start.size() >= 4 && start[0] >= 0x50 && start[0] <= 0x5f &&
         start.substr(1, 3) == "*M\x18";
}

}  // namespace

std::optional<Codec> CodecOfContent(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return Codec::kGzip;
  if (IsBzip2(start)) return Codec::kBzip2;
  if (start.starts_with("\3757zXZ\0"sv)) return Codec::kXz;
  if (start.starts_with("\x28\xb5\x2f\xfd") || IsZstdSkippableFrame(start))
    return Codec::kZstd;
  return std::nullopt;
}

std::optional<Codec> CodecOfPath(std::string_view path) {
  if (path.ends_with(".gz")) return Codec::kGzip;
  if (path.ends_with(".bz2")) return Codec::kBzip2;
  if (path.ends_with(".xz")) return Codec::kXz;
  if (path.ends_with(".zst")) return Codec::kZstd;
  return std::nullopt;
}

const char* CodecName(Codec codec) {
  constexpr std::array kNames = {"gzip", "bzip2", "xz", "zstd"};
  return kNames[static_cast<size_t>(codec)];
}

}  // namespace slimprof::internal
