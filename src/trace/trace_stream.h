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

// The content of a trace, unpacked, whose beginning can be looked at first.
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
  // These two are for a display of progress. The size of a pipe is 0.
  uint64_t stored_size() const { return stored_size_; }
  uint64_t stored_bytes_read() const {
    return content_ != nullptr ? content_->source_bytes() : taken_;
  }

  // Starts with head(). An empty piece is the end.
  absl::StatusOr<std::string_view> Next();
  // In place of Next(): all the content, mapped. That takes a temporary copy if
  // it comes from a pipe, or is packed.
  absl::StatusOr<InputPtr> Whole();

 private:
  TraceStream() = default;

  std::string path_;
  std::string name_;
  // The content is in one of these.
  InputPtr bytes_;
  std::unique_ptr<Unpacker> content_;
  size_t taken_ = 0;  // Of `bytes_`.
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
