#ifndef SLIMPROF_CLI_FRAMEWORK_CONSOLE_H_
#define SLIMPROF_CLI_FRAMEWORK_CONSOLE_H_

#include <atomic>
#include <chrono>
#include <mutex>
#include <string_view>

#include "absl/status/status.h"
#include "base/strings.h"
#include "slimprof/common.h"

namespace slimprof::internal::cli {

// Standard error: warnings, notes and a progress bar. Safe on any thread, and
// must outlive the handlers that it gives out.
class Console {
 public:
  explicit Console(bool strict);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { HideProgress(); }

  void Warn(const auto&... pieces) {
    Note("warning: ", pieces...);
    warned_ = true;
  }
  void Note(const auto&... pieces) { PrintLine(Cat(pieces..., "\n")); }

  void HideProgress() { PrintLine(""); }

  WarningHandler warn();
  // Empty unless standard error is a terminal.
  ProgressHandler progress();

  // Makes the command fail, though its work may get past `failure`.
  void FailLater(const absl::Status& failure);
  // An error after FailLater(), or once --strict has met a warning.
  absl::Status DeferredFailure() const;
  // From here on a warning is no failure.
  void EndStrict() { strict_ = false; }

 private:
  using Clock = std::chrono::steady_clock;

  void Draw(std::string_view stage, uint64_t done, uint64_t total);
  void PrintLine(std::string_view line);

  bool strict_;
  mutable std::mutex mutex_;
  absl::Status failure_;
  std::atomic<bool> warned_ = false;
  bool bar_shown_ = false;
  Clock::time_point next_draw_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_CONSOLE_H_
