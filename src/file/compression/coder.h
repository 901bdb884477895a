// One interface over the four compression libraries.
#ifndef SLIMPROF_FILE_COMPRESSION_CODER_H_
#define SLIMPROF_FILE_COMPRESSION_CODER_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "file/compression/codec.h"

namespace slimprof::internal {

// What is left to read, and the room that is left to write.
struct Flow {
  std::string_view in;
  std::span<char> out;
  bool finish = false;  // Tells an encoder that no more input will come.
};

class Coder {
 public:
  Coder() = default;
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  virtual ~Coder() = default;

  // Advances `flow`, and tells whether a member has ended: a gzip member, a
  // bzip2 or xz stream, or a zstd frame. A decoder has then verified its
  // checksum, and takes what follows for another. Errors name no file.
  virtual absl::StatusOr<bool> Step(Flow& flow) = 0;
};

std::unique_ptr<Coder> MakeDecoder(Codec codec);
// At the default level of the codec's own program, and with a checksum.
std::unique_ptr<Coder> MakeEncoder(Codec codec);

// Runs `call` on a stream of zlib, libbz2 or liblzma, whose fields are alike.
template <typename Stream, typename Call>
auto StepStream(Stream& stream, Flow& flow, Call call) {
  const auto fit = [](size_t size) {
    return static_cast<unsigned>(std::min(size, size_t{1} << 30U));
  };
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(
      const_cast<char*>(flow.in.data()));
  stream.avail_in = fit(flow.in.size());
  stream.next_out =
      reinterpret_cast<decltype(stream.next_out)>(flow.out.data());
  stream.avail_out = fit(flow.out.size());
  const auto result = call(&stream);
  flow.in.remove_prefix(fit(flow.in.size()) - stream.avail_in);
  flow.out = flow.out.subspan(fit(flow.out.size()) - stream.avail_out);
  return result;
}

// The same for libzstd, which takes two buffers.
template <typename In, typename Out, typename Call>
size_t StepBuffers(Flow& flow, Call call) {
  In in = {flow.in.data(), flow.in.size(), 0};
  Out out = {flow.out.data(), flow.out.size(), 0};
  const size_t result = call(&in, &out);
  flow.in.remove_prefix(in.pos);
  flow.out = flow.out.subspan(out.pos);
  return result;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_COMPRESSION_CODER_H_
