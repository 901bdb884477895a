// The general compression formats that a whole file may be compressed with, and
// one interface over their four libraries.
#ifndef SLIMPROF_FILE_COMPRESSION_CODEC_H_
#define SLIMPROF_FILE_COMPRESSION_CODEC_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "slimprof/output.h"

namespace slimprof::internal {

enum class Codec : uint8_t { kGzip, kBzip2, kXz, kZstd };

// CodecOfContent() looks no further than this.
inline constexpr size_t kCodecMagicBytes = 10;

std::optional<Codec> CodecOfContent(std::string_view start);
// By the ending: .gz, .bz2, .xz or .zst.
std::optional<Codec> CodecOfPath(std::string_view path);

const char* CodecName(Codec codec);

// Compresses on the way to `output`. Errors call it `name`.
std::unique_ptr<Output> CompressInto(std::unique_ptr<Output> output,
                                     Codec codec, std::string_view name);

// What is left to read, and the room that is left to write.
struct Flow {
  std::string_view in;
  std::span<char> out;
  bool finish = false;  // Tells an encoder that no more input will come.
};

class Coder {
 public:
  virtual ~Coder() = default;

  // Advances `flow`, and tells whether a member has ended: a gzip member, a
  // bzip2 or xz stream, or a zstd frame. A decoder has then verified its
  // checksum, and takes what follows for another. Errors name no file.
  virtual absl::StatusOr<bool> Step(Flow& flow) = 0;
};

std::unique_ptr<Coder> MakeDecoder(Codec codec);
// At the default level of the codec's own program, and with a checksum.
std::unique_ptr<Coder> MakeEncoder(Codec codec);

// The coder that takes `kStep` on a library's state, which starts out as zeros.
template <auto kStep, auto kEnd, typename State>
std::unique_ptr<Coder> MakeCoder() {
  struct Made final : Coder {
    ~Made() override { kEnd(&state); }
    absl::StatusOr<bool> Step(Flow& flow) override {
      return kStep(state, flow);
    }
    State state = {};
  };
  return std::make_unique<Made>();
}

// Runs `call` on a stream of zlib, libbz2 or liblzma, whose fields are alike.
auto StepStream(auto& stream, Flow& flow, auto call, auto... mode) {
  const auto fit = [](size_t size) {
    return static_cast<unsigned>(std::min(size, size_t{1} << 30U));
  };
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(
      const_cast<char*>(flow.in.data()));
  stream.avail_in = fit(flow.in.size());
  stream.next_out =
      reinterpret_cast<decltype(stream.next_out)>(flow.out.data());
  stream.avail_out = fit(flow.out.size());
  const auto result = call(&stream, mode...);
  flow.in.remove_prefix(fit(flow.in.size()) - stream.avail_in);
  flow.out = flow.out.subspan(fit(flow.out.size()) - stream.avail_out);
  return result;
}

// StepStream() for libzstd, which takes two buffers.
template <typename In, typename Out>
size_t StepBuffers(auto* context, Flow& flow, auto call, auto... mode) {
  In in = {flow.in.data(), flow.in.size(), 0};
  Out out = {flow.out.data(), flow.out.size(), 0};
  const size_t result = call(context, &out, &in, mode...);
  flow.in.remove_prefix(in.pos);
  flow.out = flow.out.subspan(out.pos);
  return result;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_COMPRESSION_CODEC_H_
