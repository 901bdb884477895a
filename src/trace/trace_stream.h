#ifndef SLIMPROF_TRACE_TRACE_STREAM_H_
#define SLIMPROF_TRACE_TRACE_STREAM_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "file/compression/decompressor.h"
#include "file/input.h"

namespace slimprof::internal::trace {

// The decompressed content of a trace, whose head can be inspected before it is
// read.
class TraceStream {
 public:
  // A directory stands for the file `data` in it. With `bytes`, those are read
  // in place of the file.
  static absl::StatusOr<TraceStream> Open(const std::string& path,
                                          InputPtr bytes = nullptr);

  const std::string& path() const { return path_; }
  // For messages.
  const std::string& name() const { return name_; }
  // The first 64 KiB or more.
  std::string_view head() const { return head_; }
  // The bytes as stored, in all and so far. The size of a pipe is 0.
  uint64_t stored_size() const { return stored_size_; }
  uint64_t stored_bytes_read() const {
    return content_ != nullptr ? content_->source_bytes() : taken_;
  }

  // Starts with head(). An empty piece is the end.
  absl::StatusOr<std::string_view> Next();
  // Maps the whole content, in place of calls of Next(). A pipe or a compressed
  // file is first copied to a temporary file.
  absl::StatusOr<InputPtr> Whole();

 private:
  TraceStream() = default;

  std::string path_;
  std::string name_;
  // A plain file is mapped into `bytes_`, and any other comes from `content_`.
  InputPtr bytes_;
  std::unique_ptr<Decompressor> content_;
  size_t taken_ = 0;  // How much of `bytes_` Next() has returned.
  std::string_view last_;
  std::string head_;
  uint64_t stored_size_ = 0;
  bool head_taken_ = false;
  bool ended_ = false;
};

// Whether `path` is what `perf record --threads` writes.
bool IsPerfDirectory(const std::string& path);

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_TRACE_STREAM_H_
