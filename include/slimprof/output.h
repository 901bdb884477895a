// Where profiles and reports are written.
#ifndef SLIMPROF_OUTPUT_H_
#define SLIMPROF_OUTPUT_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace slimprof {

// A stream of bytes, for one thread at a time. It does not buffer, so append
// large pieces.
class Output {
 public:
  virtual ~Output() = default;

  virtual absl::Status Append(std::string_view bytes) = 0;
  // Makes what was appended visible. Call it once, last.
  virtual absl::Status Commit() = 0;
};

// A regular file is written beside `path` and takes its place at Commit(); if
// the output is destroyed or the process dies first, `path` is untouched.
// Pipes, devices and "-", standard output, are written directly.
//
// A replaced file's permissions are kept, and its owner where that is allowed.
// If it can be written but not renamed over, as when it is bind-mounted or its
// folder is read-only, Commit() reserves the space and copies the bytes into
// it, which is not atomic.
//
// A path that ends in .gz, .bz2, .xz or .zst is compressed in that format.
absl::StatusOr<std::unique_ptr<Output>> OpenOutput(const std::string& path);

class StringOutput final : public Output {
 public:
  absl::Status Append(std::string_view bytes) override {
    bytes_.append(bytes);
    return absl::OkStatus();
  }
  absl::Status Commit() override { return absl::OkStatus(); }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace slimprof

#endif  // SLIMPROF_OUTPUT_H_
