// The records of perf.data, one after another.
#ifndef SLIMPROF_TRACE_PERF_RECORDS_H_
#define SLIMPROF_TRACE_PERF_RECORDS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "file/compression/codec.h"
#include "file/descriptor.h"

namespace slimprof::internal::trace {

// A record begins with its type, 16 bits of flags and its size.
inline constexpr size_t kRecordHeaderBytes = 8;

// Up to `size` bytes: fewer only at the end of the file.
absl::StatusOr<std::string> ReadAt(const Descriptor& file, uint64_t offset,
                                   uint64_t size);

// Unpacks the records that perf has compressed, and skips the payloads of those
// that have one.
class RecordReader {
 public:
  // Reads from `begin` to `end`, or with 0 to the end of the file. Messages
  // call that `name`.
  RecordReader(const Descriptor& file, std::string name, uint64_t begin,
               uint64_t end)
      : file_(file), name_(std::move(name)), next_offset_(begin), end_(end) {}

  // A whole record, which lasts until the next call. Empty at the end.
  absl::StatusOr<std::string_view> Next();

  // In the file, of the last record or of the one that it was packed in.
  uint64_t offset() const { return offset_; }
  // After the end: whether that came too soon.
  bool is_cut() const { return is_cut_; }

 private:
  // Bytes that arrive in pieces, and leave as records.
  struct Queue {
    std::string_view rest() const {
      return std::string_view(bytes).substr(taken, filled - taken);
    }
    // Room after what is left.
    std::span<char> Room();

    std::string bytes;
    size_t taken = 0;
    size_t filled = 0;
  };

  absl::StatusOr<std::string_view> NextStored();
  absl::StatusOr<std::string_view> NextUnpacked();
  // Empty if `queue` has no whole record.
  absl::StatusOr<std::string_view> Take(Queue& queue) const;

  const Descriptor& file_;
  std::string name_;
  uint64_t next_offset_;  // Of what `stored_` lacks.
  uint64_t end_;
  uint64_t offset_ = 0;
  bool is_cut_ = false;
  Queue stored_;
  Queue unpacked_;
  // All the compressed records of a file continue one stream.
  std::unique_ptr<Coder> decoder_;
  std::string_view packed_;
  bool may_unpack_more_ = false;
};

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_PERF_RECORDS_H_
