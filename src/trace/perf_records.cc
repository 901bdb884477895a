#include "trace/perf_records.h"

#include <algorithm>
#include <cstring>

#include "base/bytes.h"
#include "base/counts.h"
#include "base/errors.h"

namespace slimprof::internal::trace {

absl::Status JoinedTraceError(const Input& file, uint64_t offset) {
  return InvalidArgument(file.name(), ": byte ", offset, ": the ",
                         file.bytes().size() - offset,
                         " trailing bytes are another perf.data; such files "
                         "cannot be joined, so give each as a trace");
}

absl::StatusOr<std::string_view> RecordReader::FirstRecord(
    std::string_view bytes) const {
  if (bytes.size() < kRecordHeaderBytes) return std::string_view();
  const uint16_t size = HeaderOf(bytes).size;
  if (size < kRecordHeaderBytes)
    return DataLoss(file_.name(), ": byte ", offset_,
                    ": a record has the size ", size);
  return bytes.substr(0, size <= bytes.size() ? size : 0);
}

absl::StatusOr<std::string_view> RecordReader::NextStored() {
  const std::string_view data =
      file_.bytes().substr(0, end_ == 0 ? SIZE_MAX : end_);
  offset_ = std::min<uint64_t>(next_, data.size());
  const std::string_view rest = data.substr(offset_);
  if (released_ < offset_)
    file_.Release(data.substr(released_, offset_ - released_));
  released_ = offset_;
  PrefetchAhead(rest);
  if (rest.starts_with(kPerfMagic)) return JoinedTraceError(file_, offset_);
  std::string_view record;
  // A file whose writer was killed may end in zeros.
  if (end_ != 0 || !rest.starts_with(std::string_view("\0\0\0\0\0\0\0\0", 8))) {
    ASSIGN_OR_RETURN(record, FirstRecord(rest));
  }
  next_ += record.size();
  is_cut_ = record.empty() && (next_ != data.size() || data.size() < end_ ||
                               !decompressed_.empty());
  return record;
}

absl::StatusOr<std::string_view> RecordReader::NextDecompressed() {
  for (;;) {
    ASSIGN_OR_RETURN(const std::string_view record, FirstRecord(decompressed_));
    decompressed_.remove_prefix(record.size());
    if (!record.empty() || !has_more_output_) return record;
    constexpr size_t kBufferBytes = size_t{3} << 16U;  // Three longest records.
    buffer_.resize(kBufferBytes);
    if (!decompressed_.empty())
      std::memmove(buffer_.data(), decompressed_.data(), decompressed_.size());
    Flow flow{compressed_, std::span(buffer_).subspan(decompressed_.size())};
    RETURN_IF_ERROR(WithPrefix(
        Cat(file_.name(), ": byte ", offset_, ": a compressed record"),
        decoder_->Step(flow).status()));
    decompressed_ = {buffer_.data(), buffer_.size() - flow.out.size()};
    compressed_ = flow.in;
    has_more_output_ = !compressed_.empty() || flow.out.empty();
  }
}

absl::StatusOr<std::string_view> RecordReader::Next() {
  for (;;) {
    if (decoder_ != nullptr) {
      ASSIGN_OR_RETURN(const std::string_view record, NextDecompressed());
      if (!record.empty()) return record;
    }
    ASSIGN_OR_RETURN(const std::string_view record, NextStored());
    if (record.empty()) return record;
    const uint32_t type = HeaderOf(record).type;
    const std::string_view body = record.substr(kRecordHeaderBytes);
    if (type == kCompressedRecord ||
        (type == kCompressed2Record && body.size() >= 8)) {
      if (decoder_ == nullptr) decoder_ = MakeDecoder(Codec::kZstd);
      compressed_ = type == kCompressedRecord
                        ? body
                        : body.substr(8, Load<uint64_t>(body.data()));
      has_more_output_ = true;
      continue;
    }
    uint64_t payload = 0;
    if (type == kTracingDataRecord && body.size() >= 4)
      payload = (uint64_t{Load<uint32_t>(body.data())} + 7) / 8 * 8;
    if (type == kAuxTraceRecord && body.size() >= 8)
      payload = Load<uint64_t>(body.data());
    next_ = SaturatingAdd(next_, payload);
    return record;
  }
}

}  // namespace slimprof::internal::trace
