#ifndef SLIMPROF_TEST_TRACE_READ_TRACE_H_
#define SLIMPROF_TEST_TRACE_READ_TRACE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "support/checks.h"
#include "support/files.h"
#include "trace/trace.h"

namespace slimprof::test {

// Reads a trace, and keeps what a sink sees of it.
class TraceTest : public testing::Test, public internal::trace::SampleSink {
 protected:
  using Lines = std::vector<std::string>;

  absl::StatusOr<internal::trace::TraceStats> ReadPath(
      const std::string& path) {
    samples_.clear();
    warnings_.clear();
    options_.warn = [this](std::string_view warning) {
      warnings_ += std::string(warning) + "\n";
    };
    ASSIGN_OR_RETURN(auto stream, internal::trace::TraceStream::Open(path));
    SampleSink* const sink = this;
    return ReadTrace(stream, {&sink, 1}, options_);
  }
  absl::StatusOr<internal::trace::TraceStats> Read(std::string_view bytes) {
    return ReadPath(dir_.Write(absl::StrCat("trace", ++files_), bytes));
  }
  // Of a trace that must give no warning.
  Lines Samples(std::string_view bytes) {
    EXPECT_OK(Read(bytes));
    EXPECT_EQ(warnings_, "");
    return samples_;
  }

  TempDir dir_;
  internal::trace::TraceOptions options_;
  Lines samples_;  // Each is "IP @FRAME... FROM>TO...", in hexadecimal.
  std::string warnings_;

 private:
  void Add(const internal::trace::Sample& sample,
           internal::trace::Locator& /*locator*/) override {
    std::string text = absl::StrCat(absl::Hex(sample.ip));
    for (const uint64_t frame : sample.stack)
      absl::StrAppend(&text, " @", absl::Hex(frame));
    for (const auto [from, to] : sample.branches)
      absl::StrAppend(&text, " ", absl::Hex(from), ">", absl::Hex(to));
    samples_.push_back(text);
  }

  int files_ = 0;  // A new file is far cheaper than one that is replaced.
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_TRACE_READ_TRACE_H_
