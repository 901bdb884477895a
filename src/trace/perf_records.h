// The records of perf.data, one after another.
#ifndef SLIMPROF_TRACE_PERF_RECORDS_H_
#define SLIMPROF_TRACE_PERF_RECORDS_H_

#include <linux/perf_event.h>

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "file/compression/codec.h"
#include "file/input.h"

namespace slimprof::internal::trace {

// A record begins with its type, 16 bits of flags and its size.
inline constexpr size_t kRecordHeaderBytes = 8;

inline constexpr std::string_view kPerfMagic = "PERFILE2";

// Each bit of a sample's type adds a word to it.
inline uint64_t Words(uint64_t bits) { return std::popcount(bits); }

// Whether the flags of `record` place it in a virtual machine.
inline bool IsOfGuest(std::string_view record) {
  const unsigned mode =
      Load<uint16_t>(record.data() + 4) & PERF_RECORD_MISC_CPUMODE_MASK;
  return mode == PERF_RECORD_MISC_GUEST_KERNEL ||
         mode == PERF_RECORD_MISC_GUEST_USER;
}

// For a file in which a second perf.data begins at `offset`.
absl::Status JoinedTraceError(const Input& file, uint64_t offset);

// Unpacks the records that perf has compressed, and skips the payloads of those
// that have one.
class RecordReader {
 public:
  // Reads from `begin` to `end`, or with 0 to the end of the file.
  RecordReader(const Input& file, uint64_t begin, uint64_t end)
      : file_(file), released_(begin), next_(begin), end_(end) {}

  // A whole record, which lasts until the next call. Empty at the end.
  absl::StatusOr<std::string_view> Next();

  // In the file, of the last record or of the one that it was packed in.
  uint64_t offset() const { return offset_; }
  // After the end: whether that came too soon.
  bool is_cut() const { return is_cut_; }

 private:
  absl::StatusOr<std::string_view> NextStored();
  absl::StatusOr<std::string_view> NextUnpacked();
  // Empty if `bytes` do not begin with a whole record.
  absl::StatusOr<std::string_view> First(std::string_view bytes) const;

  const Input& file_;
  uint64_t released_;
  uint64_t next_;
  uint64_t end_;
  uint64_t offset_ = 0;
  bool is_cut_ = false;
  std::string buffer_;
  std::string_view unpacked_;  // What is left in `buffer_`.
  // All the compressed records of a file continue one stream.
  std::unique_ptr<Coder> decoder_;
  std::string_view packed_;
  bool may_unpack_more_ = false;
};

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_PERF_RECORDS_H_
