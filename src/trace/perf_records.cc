#include "trace/perf_records.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/bytes.h"
#include "base/counts.h"
#include "base/errors.h"

namespace slimprof::internal::trace {
namespace {

constexpr uint32_t kTracingData = 66;
constexpr uint32_t kAuxTrace = 71;
constexpr uint32_t kCompressed = 81;
constexpr uint32_t kCompressed2 = 83;

absl::StatusOr<size_t> ReadSome(const Descriptor& file, uint64_t offset,
                                std::span<char> room) {
  if (offset > INT64_MAX / 2) return 0;
  const ssize_t got = pread(file.number(), room.data(), room.size(),
                            static_cast<off_t>(offset));
  if (got < 0) return file.LastError();
  return got;
}

}  // namespace

// It grows as it is filled, since `size` may be a false claim.
absl::StatusOr<std::string> ReadAt(const Descriptor& file, uint64_t offset,
                                   uint64_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    const size_t had = bytes.size();
    bytes.resize(std::min<uint64_t>(size, (2 * had) + 4096));
    ASSIGN_OR_RETURN(const size_t got, ReadSome(file, offset + had,
                                                std::span(bytes).subspan(had)));
    bytes.resize(had + got);
    if (got == 0) break;
  }
  return bytes;
}

std::span<char> RecordReader::Queue::Room() {
  bytes.resize(size_t{192} << 10U);  // A record has less than 64 KiB.
  std::memmove(bytes.data(), bytes.data() + taken, filled - taken);
  filled -= std::exchange(taken, 0);
  return std::span(bytes).subspan(filled);
}

absl::StatusOr<std::string_view> RecordReader::Take(Queue& queue) const {
  const std::string_view rest = queue.rest();
  if (rest.size() < kRecordHeaderBytes) return std::string_view();
  const auto size = Load<uint16_t>(rest.data() + 6);
  if (size < kRecordHeaderBytes)
    return DataLoss(name_, ": byte ", offset_, ": a record has the size ",
                    size);
  if (size > rest.size()) return std::string_view();
  queue.taken += size;
  return rest.substr(0, size);
}

absl::StatusOr<std::string_view> RecordReader::NextStored() {
  for (;;) {
    offset_ = next_offset_ - stored_.rest().size();
    // A file whose writer was killed may end in zeros.
    const bool zeros = end_ == 0 && stored_.rest().starts_with(std::string_view(
                                        "\0\0\0\0\0\0\0\0", 8));
    size_t got = 0;
    if (!zeros) {
      ASSIGN_OR_RETURN(const std::string_view record, Take(stored_));
      if (!record.empty()) return record;
      std::span<char> room = stored_.Room();
      if (end_ != 0)
        room = room.first(std::min<uint64_t>(
            room.size(), end_ - std::min(end_, next_offset_)));
      ASSIGN_OR_RETURN(got, ReadSome(file_, next_offset_, room));
    }
    if (got == 0) {
      is_cut_ = !stored_.rest().empty() || !unpacked_.rest().empty() ||
                next_offset_ < end_;
      return std::string_view();
    }
    stored_.filled += got;
    next_offset_ += got;
  }
}

absl::StatusOr<std::string_view> RecordReader::NextUnpacked() {
  for (;;) {
    ASSIGN_OR_RETURN(const std::string_view record, Take(unpacked_));
    if (!record.empty() || !may_unpack_more_) return record;
    const std::span<char> room = unpacked_.Room();
    Flow flow{packed_, room};
    RETURN_IF_ERROR(
        WithPrefix(Cat(name_, ": byte ", offset_, ": a compressed record"),
                   decoder_->Step(flow).status()));
    unpacked_.filled += room.size() - flow.out.size();
    packed_ = flow.in;
    may_unpack_more_ = !packed_.empty() || flow.out.empty();
  }
}

absl::StatusOr<std::string_view> RecordReader::Next() {
  for (;;) {
    if (decoder_ != nullptr) {
      ASSIGN_OR_RETURN(const std::string_view record, NextUnpacked());
      if (!record.empty()) return record;
    }
    ASSIGN_OR_RETURN(const std::string_view record, NextStored());
    if (record.empty()) return record;
    const auto type = Load<uint32_t>(record.data());
    const std::string_view body = record.substr(kRecordHeaderBytes);
    if (type == kCompressed || (type == kCompressed2 && body.size() >= 8)) {
      if (decoder_ == nullptr) decoder_ = MakeDecoder(Codec::kZstd);
      packed_ = type == kCompressed
                    ? body
                    : body.substr(8, Load<uint64_t>(body.data()));
      may_unpack_more_ = true;
      continue;
    }
    uint64_t payload = 0;
    if (type == kTracingData && body.size() >= 4)
      payload = (uint64_t{Load<uint32_t>(body.data())} + 7) / 8 * 8;
    if (type == kAuxTrace && body.size() >= 8)
      payload = Load<uint64_t>(body.data());
    const size_t buffered = std::min<uint64_t>(payload, stored_.rest().size());
    stored_.taken += buffered;
    next_offset_ = SaturatingAdd(next_offset_, payload - buffered);
    return record;
  }
}

}  // namespace slimprof::internal::trace
