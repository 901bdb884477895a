#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "base/errors.h"
#include "file/compression/codec.h"
#include "file/input.h"

namespace slimprof::internal {
namespace {

class PackingOutput final : public Output {
 public:
  PackingOutput(std::unique_ptr<Output> output, Codec codec,
                std::string_view name)
      : output_(std::move(output)),
        encoder_(MakeEncoder(codec)),
        name_(PrintablePath(name)) {}

  absl::Status Append(std::string_view bytes) override {
    unpacked_ += bytes.size();
    if (status_.ok()) status_ = Pack({.in = bytes});
    return status_;
  }

  absl::Status Commit() override {
    RETURN_IF_ERROR(status_);
    RETURN_IF_ERROR(Pack({.finish = true}));
    if (PassesUnpackLimit(unpacked_, packed_)) {
      return OutOfRange(name_, ": ", unpacked_, " bytes compress to ", packed_,
                        ", past the limit of ", kMaxUnpackRatio,
                        " to 1 for reading; write it uncompressed");
    }
    return output_->Commit();
  }

 private:
  absl::Status Pack(Flow flow) {
    while (flow.finish || !flow.in.empty()) {
      flow.out = buffer_;
      const absl::StatusOr<bool> ended = encoder_->Step(flow);
      if (!ended.ok()) return WithPrefix(name_, ended.status());
      const size_t size = buffer_.size() - flow.out.size();
      packed_ += size;
      RETURN_IF_ERROR(output_->Append({buffer_.data(), size}));
      if (*ended) break;
    }
    return absl::OkStatus();
  }

  std::unique_ptr<Output> output_;
  std::unique_ptr<Coder> encoder_;
  std::string name_;
  uint64_t unpacked_ = 0;
  uint64_t packed_ = 0;
  absl::Status status_;  // After a failure, nothing may be committed.
  std::array<char, size_t{64} << 10U> buffer_;
};

}  // namespace

std::unique_ptr<Output> PackInto(std::unique_ptr<Output> output, Codec codec,
                                 std::string_view name) {
  return std::make_unique<PackingOutput>(std::move(output), codec, name);
}

}  // namespace slimprof::internal
