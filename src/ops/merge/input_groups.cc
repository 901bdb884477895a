#include "ops/merge/input_groups.h"

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "base/losses.h"
#include "base/parallel.h"

namespace slimprof::internal {
namespace {

// A group closes at either size, but not before it is as large as the result so
// far: that keeps the time linear when the inputs share few functions.
constexpr size_t kGroupInputs = 64;
constexpr uint64_t kGroupBytes = uint64_t{64} << 20U;
// Well below the kernel's limit on mappings.
constexpr size_t kMostGroupInputs = 8192;

}  // namespace

absl::StatusOr<std::vector<OpenedInput>> InputGroups::Next(
    uint64_t result_bytes) {
  std::vector<OpenedInput> group;
  for (uint64_t bytes = 0;
       taken_ < files_.size() && group.size() < kMostGroupInputs &&
       (bytes < result_bytes ||
        (group.size() < kGroupInputs && bytes < kGroupBytes));
       ++taken_) {
    if (ahead_.empty()) RETURN_IF_ERROR(OpenAhead(result_bytes + bytes));
    const auto& opened = group.emplace_back(std::move(ahead_.front())).bytes;
    ahead_.pop_front();
    if (!opened.ok() && !MaySkip(opened.status())) return opened.status();
    bytes += opened.value_or(0);
    largest_ = std::max(largest_, opened.value_or(0));
  }
  return group;
}

bool InputGroups::MaySkip(const absl::Status& failure) const {
  return skips_ && !absl::IsResourceExhausted(failure) &&
         !IsRefusedLoss(failure);
}

// Opens two inputs for each worker that the budget allows. Nothing tells how
// much an input will hold, so it is taken for the largest so far, or for
// several times its file, which may be compressed.
absl::Status InputGroups::OpenAhead(uint64_t bytes_held) {
  Work work{kGroupInputs, threads_, 0, bytes_held};
  for (size_t next = taken_; next < files_.size(); ++next) {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(files_[next].name, error);
    constexpr uint64_t kThreadBytes = uint64_t{512} << 10U;
    work.bytes_each =
        std::max(work.bytes_each,
                 kThreadBytes + (2 * std::max(largest_, error ? 0 : 4 * size)));
    if (ahead_.size() >= 2 * work.workers()) break;
    ahead_.push_back({next, &files_[next]});
  }
  work.tasks = ahead_.size();
  return RunTasks(work, [&](size_t, size_t i) {
    ahead_[i].bytes = open_(ahead_[i]);
    return absl::OkStatus();
  });
}

}  // namespace slimprof::internal
