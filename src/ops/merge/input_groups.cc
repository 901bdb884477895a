#include "ops/merge/input_groups.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "base/errors.h"
#include "base/losses.h"
#include "base/parallel.h"
#include "file/merge_rules.h"

namespace slimprof::internal {
namespace {

// A group closes at either size, but not before it is as large as the result so
// far: that keeps the time linear when the inputs share few functions.
constexpr size_t kGroupInputs = 64;
constexpr uint64_t kGroupBytes = uint64_t{64} << 20U;
// Well below the kernel's limit on mappings.
constexpr size_t kMostGroupInputs = 8192;

struct OpenInput {
  MergeMember member;
  absl::StatusOr<uint64_t> bytes = 0;  // Or why the input is bad.
};

class Driver {
 public:
  Driver(std::span<const WeightedFile> inputs, MergeModel& model,
         const DriverOptions& options)
      : inputs_(inputs), model_(model), options_(options) {}

  absl::Status Run() {
    if (inputs_.empty()) return InvalidArgument("no input files specified");
    size_t good = 0;
    while (taken_ < inputs_.size()) {
      RETURN_IF_ERROR(OpenGroup());
      absl::Status status = AddGroup();
      if (!status.ok() && options_.skip_bad_inputs && DropDamaged())
        status = AddGroup();
      RETURN_IF_ERROR(status);
      for (const auto& [member, bytes] : group_) {
        for (const std::string& warning : member.warnings)
          Warn(options_.warn, warning);
        if (!bytes.ok()) Warn(options_.warn, bytes.status().message());
        good += bytes.ok() ? 1 : 0;
        model_.Close(member);
      }
      group_.clear();
    }
    return MergeFails(FailureMode::kAll, inputs_.size() - good, good)
               ? InvalidArgument("no input could be read")
               : absl::OkStatus();
  }

 private:
  bool MaySkip(const absl::Status& failure) const {
    return options_.skip_bad_inputs && !absl::IsResourceExhausted(failure) &&
           !IsRefusedLoss(failure);
  }

  absl::Status OpenGroup() {
    const uint64_t result_bytes = model_.ResultBytes();
    for (uint64_t bytes = 0;
         taken_ < inputs_.size() && group_.size() < kMostGroupInputs &&
         (bytes < result_bytes ||
          (group_.size() < kGroupInputs && bytes < kGroupBytes));
         ++taken_) {
      if (ahead_.empty()) RETURN_IF_ERROR(OpenAhead(result_bytes + bytes));
      const auto& opened = group_.emplace_back(std::move(ahead_.front())).bytes;
      ahead_.pop_front();
      if (!opened.ok() && !MaySkip(opened.status())) return opened.status();
      bytes += opened.value_or(0);
      largest_ = std::max(largest_, opened.value_or(0));
    }
    return absl::OkStatus();
  }

  // Opens two inputs for each worker that the budget allows. Nothing tells how
  // much an input will hold, so it is taken for the largest so far, or for
  // several times its file, which may be compressed.
  absl::Status OpenAhead(uint64_t bytes_held) {
    Work work{kGroupInputs, options_.threads, 0, bytes_held};
    for (size_t next = taken_; next < inputs_.size(); ++next) {
      std::error_code error;
      const uint64_t size =
          std::filesystem::file_size(inputs_[next].name, error);
      constexpr uint64_t kThreadBytes = uint64_t{512} << 10U;
      work.bytes_each = std::max(
          work.bytes_each,
          kThreadBytes + (2 * std::max(largest_, error ? 0 : 4 * size)));
      if (ahead_.size() >= 2 * work.workers()) break;
      ahead_.push_back({{next, &inputs_[next]}});
    }
    work.tasks = ahead_.size();
    return RunTasks(work, [&](size_t, size_t i) {
      ahead_[i].bytes = model_.Open(ahead_[i].member);
      return absl::OkStatus();
    });
  }

  absl::Status AddGroup() {
    std::vector<MergeMember*> good;
    for (OpenInput& open : group_) {
      if (open.bytes.ok()) good.push_back(&open.member);
    }
    if (good.empty()) return absl::OkStatus();
    return model_.Add(good, taken_ == inputs_.size(),
                      inputs_.size() == 1 ? "reading"
                                          : Cat("merging ", taken_, " of ",
                                                inputs_.size(), " inputs"));
  }

  // Tells whether there was a damaged input.
  bool DropDamaged() {
    bool dropped = false;
    for (OpenInput& open : group_) {
      if (!open.bytes.ok()) continue;
      absl::Status status = model_.Verify(open.member);
      if (status.ok() || !MaySkip(status)) continue;
      open.bytes = std::move(status);
      dropped = true;
    }
    return dropped;
  }

  std::span<const WeightedFile> inputs_;
  MergeModel& model_;
  const DriverOptions& options_;
  size_t taken_ = 0;  // Into this group and earlier ones.
  uint64_t largest_ = 0;
  std::deque<OpenInput> group_;
  std::deque<OpenInput> ahead_;  // Open, and not yet taken.
};

}  // namespace

absl::Status DriveMerge(std::span<const WeightedFile> inputs, MergeModel& model,
                        const DriverOptions& options) {
  return Driver(inputs, model, options).Run();
}

}  // namespace slimprof::internal
