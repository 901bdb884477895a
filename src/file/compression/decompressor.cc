#include "file/compression/decompressor.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"

namespace slimprof::internal {
namespace {

constexpr size_t kPieceBytes = size_t{128} << 10U;

}  // namespace

Decompressor::Decompressor(std::unique_ptr<ByteStream> source,
                           std::string_view name)
    : source_(std::move(source)), name_(PrintablePath(name)) {}

absl::StatusOr<std::string_view> Decompressor::Next() {
  const bool first = !std::exchange(started_, true);
  if (first) RETURN_IF_ERROR(Start());
  if (!codec_) {
    RETURN_IF_ERROR(Fetch());
    return std::exchange(pending_, {});
  }
  ASSIGN_OR_RETURN(const std::string_view piece, Decode());
  if (const auto inner = first ? CodecOfContent(piece) : std::nullopt) {
    return InvalidArgument(name_, ": compressed twice, with ",
                           CodecName(*inner), " inside ", CodecName(*codec_),
                           "; the limit is one layer, so unpack it once");
  }
  return piece;
}

absl::Status Decompressor::Start() {
  RETURN_IF_ERROR(Fetch());
  if (pending_.size() < kCodecMagicBytes) {
    head_ = std::exchange(pending_, {});
    while (head_.size() < kCodecMagicBytes && source_ != nullptr) {
      RETURN_IF_ERROR(Fetch());
      head_ += std::exchange(pending_, {});
    }
    pending_ = head_;
  }
  codec_ = CodecOfContent(pending_);
  if (codec_) {
    decoder_ = MakeDecoder(*codec_);
    buffer_.resize(kPieceBytes);
  }
  return absl::OkStatus();
}

absl::Status Decompressor::Fetch() {
  if (!pending_.empty() || source_ == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(pending_, source_->Next());
  fetched_ += pending_.size();
  if (pending_.empty()) source_ = nullptr;
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> Decompressor::Decode() {
  Flow flow = {.out = buffer_};
  while (!flow.out.empty()) {
    RETURN_IF_ERROR(Fetch());
    if (!in_member_) {
      if (source_ == nullptr && pending_.empty()) break;
      pending_.remove_prefix(
          std::min(pending_.find_first_not_of('\0'), pending_.size()));
      if (pending_.empty()) continue;
    }
    const bool starved = pending_.empty();
    const size_t room = flow.out.size();
    flow.in = pending_;
    const absl::StatusOr<bool> ended = decoder_->Step(flow);
    pending_ = flow.in;
    if (!ended.ok()) return Failure(ended.status());
    in_member_ = !*ended;
    if (in_member_ && starved && flow.out.size() == room)
      return Failure(DataLoss("truncated"));
  }
  return std::string_view(buffer_.data(), buffer_.size() - flow.out.size());
}

absl::Status Decompressor::Failure(const absl::Status& cause) const {
  return WithPrefix(Cat(name_, ": cannot decompress ", CodecName(*codec_),
                        " near byte ", source_bytes()),
                    cause);
}

}  // namespace slimprof::internal
