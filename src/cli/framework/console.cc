#include "cli/framework/console.h"

#include <unistd.h>

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/strings.h"
#include "file/descriptor.h"

namespace slimprof::internal::cli {
namespace {

// Unlike stdio, it waits for a pipe that is set not to block.
void Print(std::string_view text) { WriteAll(STDERR_FILENO, text); }

}  // namespace

Console::Console(bool strict)
    : strict_(strict), next_draw_(Clock::now() + std::chrono::seconds(1)) {}

void Console::PrintLine(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(bar_shown_, false)) Print("\r\x1b[K");
  Print(line);
}

WarningHandler Console::warn() {
  return [this](std::string_view message) { Warn(message); };
}

ProgressHandler Console::progress() {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [this](std::string_view stage, uint64_t done, uint64_t total) {
    Draw(stage, done, total);
  };
}

void Console::FailLater(const absl::Status& failure) {
  const std::scoped_lock lock(mutex_);
  failure_.Update(failure);
}

absl::Status Console::DeferredFailure() const {
  if (const std::scoped_lock lock(mutex_); !failure_.ok()) return failure_;
  if (!strict_ || !warned_) return absl::OkStatus();
  return FailedPrecondition("--strict makes a warning a failure");
}

void Console::Draw(std::string_view stage, uint64_t done, uint64_t total) {
  constexpr uint64_t kWidth = 25;
  const std::scoped_lock lock(mutex_);
  if (total == 0 || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(100);
  const uint64_t percent = std::min(done, total) * 100 / total;
  Print(absl::StrFormat("\r%-10s [%-*s] %3d%%\x1b[K", ToAbsl(stage),
                        static_cast<int>(kWidth),
                        std::string(percent * kWidth / 100, '#'), percent));
  bar_shown_ = true;
}

}  // namespace slimprof::internal::cli
