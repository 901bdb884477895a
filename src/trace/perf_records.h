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

inline constexpr size_t kRecordHeaderBytes = sizeof(perf_event_header);

// The types of record that linux/perf_event.h does not name: one that is newer
// than the oldest headers that the project builds with, and those of perf
// itself.
inline constexpr uint32_t kDeferredStackRecord = 22;
inline constexpr uint32_t kAttributeRecord = 64;
inline constexpr uint32_t kTracingDataRecord = 66;
inline constexpr uint32_t kBuildIdRecord = 67;
inline constexpr uint32_t kAuxTraceRecord = 71;
inline constexpr uint32_t kFeatureRecord = 80;
inline constexpr uint32_t kCompressedRecord = 81;
inline constexpr uint32_t kCompressed2Record = 83;

inline constexpr std::string_view kPerfMagic = "PERFILE2";

// How many words these bits of a sample_type or read_format add to a sample.
inline uint64_t WordsFor(uint64_t bits) { return std::popcount(bits); }

inline perf_event_header HeaderOf(std::string_view record) {
  return Load<perf_event_header>(record.data());
}

// Whether the flags of `record` place it in a virtual machine.
inline bool IsOfGuest(std::string_view record) {
  const unsigned mode = HeaderOf(record).misc & PERF_RECORD_MISC_CPUMODE_MASK;
  return mode == PERF_RECORD_MISC_GUEST_KERNEL ||
         mode == PERF_RECORD_MISC_GUEST_USER;
}

// The error for a file in which a second perf.data begins at `offset`.
absl::Status JoinedTraceError(const Input& file, uint64_t offset);

// Decompresses the records that perf has compressed, and skips the payloads
// that follow some records.
class RecordReader {
 public:
  // Reads from `begin` to `end`, or with 0 to the end of the file.
  RecordReader(const Input& file, uint64_t begin, uint64_t end)
      : file_(file), released_(begin), next_(begin), end_(end) {}

  // A whole record, which lasts until the next call. Empty at the end.
  absl::StatusOr<std::string_view> Next();

  // The file offset of the last record, or of the compressed record that held
  // it.
  uint64_t offset() const { return offset_; }
  // Whether the file ended too soon. Valid once Next() has returned the end.
  bool is_cut() const { return is_cut_; }

 private:
  absl::StatusOr<std::string_view> NextStored();
  absl::StatusOr<std::string_view> NextDecompressed();
  // Empty if `bytes` do not begin with a whole record.
  absl::StatusOr<std::string_view> FirstRecord(std::string_view bytes) const;

  const Input& file_;
  uint64_t released_;
  uint64_t next_;
  uint64_t end_;
  uint64_t offset_ = 0;
  bool is_cut_ = false;
  std::string buffer_;
  std::string_view decompressed_;  // What is left in `buffer_`.
  // All the compressed records of a file continue one stream.
  std::unique_ptr<Coder> decoder_;
  std::string_view compressed_;
  bool has_more_output_ = false;
};

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_PERF_RECORDS_H_
