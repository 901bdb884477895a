#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "base/errors.h"
#include "file/compression/codec.h"
#include "file/input.h"

namespace slimprof::internal {
namespace {

class CompressingOutput final : public Output {
 public:
  CompressingOutput(std::unique_ptr<Output> output, Codec codec,
                    std::string_view name)
      : output_(std::move(output)),
        encoder_(MakeEncoder(codec)),
        name_(PrintablePath(name)) {}

  absl::Status Append(std::string_view bytes) override {
    decompressed_ += bytes.size();
    if (status_.ok()) status_ = Compress({.in = bytes});
    return status_;
  }

  absl::Status Commit() override {
    RETURN_IF_ERROR(status_);
    RETURN_IF_ERROR(Compress({.finish = true}));
    if (ExceedsDecompressionLimit(decompressed_, compressed_)) {
      return OutOfRange(name_, ": ", decompressed_, " bytes compress to ",
                        compressed_, ", past the limit of ",
                        kMaxDecompressionRatio,
                        " to 1 for reading; write it uncompressed");
    }
    return output_->Commit();
  }

 private:
  absl::Status Compress(Flow flow) {
    while (flow.finish || !flow.in.empty()) {
      flow.out = buffer_;
      const absl::StatusOr<bool> ended = encoder_->Step(flow);
      if (!ended.ok()) return WithPrefix(name_, ended.status());
      const size_t size = buffer_.size() - flow.out.size();
      compressed_ += size;
      RETURN_IF_ERROR(output_->Append({buffer_.data(), size}));
      if (*ended) break;
    }
    return absl::OkStatus();
  }

  std::unique_ptr<Output> output_;
  std::unique_ptr<Coder> encoder_;
  std::string name_;
  uint64_t decompressed_ = 0;
  uint64_t compressed_ = 0;
  absl::Status status_;  // After a failure, nothing may be committed.
  std::array<char, size_t{64} << 10U> buffer_;
};

}  // namespace

std::unique_ptr<Output> CompressInto(std::unique_ptr<Output> output,
                                     Codec codec, std::string_view name) {
  return std::make_unique<CompressingOutput>(std::move(output), codec, name);
}

}  // namespace slimprof::internal
