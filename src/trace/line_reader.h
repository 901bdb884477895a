#ifndef SLIMPROF_TRACE_LINE_READER_H_
#define SLIMPROF_TRACE_LINE_READER_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "file/lists.h"
#include "trace/trace_stream.h"

namespace slimprof::internal::trace {

// The lines of a stream, one at a time.
class LineReader {
 public:
  explicit LineReader(TraceStream& stream) : stream_(stream) {}

  // The next line that is not blank, trimmed, which lasts until the next call.
  // Empty at the end.
  absl::StatusOr<std::string_view> Next();
  // "FILE:LINE: problem", for the line that Next() returned last.
  absl::Status Error(std::string_view problem) const;

 private:
  TraceStream& stream_;
  std::string_view rest_;
  std::string line_;
  size_t number_ = 0;
  bool ended_ = false;
};

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_LINE_READER_H_
