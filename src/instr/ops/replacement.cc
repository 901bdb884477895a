#include "instr/ops/replacement.h"

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "file/merge_rules.h"
#include "instr/store/layout.h"
#include "slimprof/output.h"

namespace slimprof::internal::instr {
namespace {

// A writer tells of its losses before its first byte.
class ClosedOutput final : public Output {
  absl::Status Append(std::string_view /*bytes*/) override { return Commit(); }
  absl::Status Commit() override { return absl::CancelledError(); }
};

class InstrReplacement final : public Replacement {
 public:
  InstrReplacement(bool failed, const Sum& result, MergeSettings merge,
                   WriteSettings write)
      : failed_(failed),
        result_(result),
        merge_(std::move(merge)),
        write_(std::move(write)) {}

 private:
  // What a flag leaves out is no loss, so it is left out here too. A file
  // counts whole or not at all, so no warning tells of an unread part.
  absl::Status Read(const std::string& path,
                    const WarningHandler& /*warn*/) override {
    if (failed_) return DataLoss("the merge has skipped it");
    MergeSettings read = merge_;
    read.common = {.warn = IgnoreWarning};
    read.normalize = false;
    read.on_input = nullptr;
    read.max_traces = read.max_traces.value_or(kMaxCount);
    read.max_trace_length = read.max_trace_length.value_or(kMaxCount);
    ASSIGN_OR_RETURN(input_, LoadSum(path, read));
    return absl::OkStatus();
  }

  bool LeavesNoFunction() const override {
    return write_.is_dropped && !input_->table().records.empty() &&
           std::ranges::all_of(
               result_.table().records, [this](const Record& record) {
                 return write_.is_dropped(result_.NameOf(record));
               });
  }

  absl::StatusOr<std::string> FindLoss() const override {
    ClosedOutput nowhere;
    if (const absl::Status trial = Write(*input_, nowhere, write_);
        IsRefusedLoss(trial)) {
      const std::string_view message = ToStd(trial.message());
      return std::string(
          message.substr(0, message.size() - kHowToAcceptLoss.size()));
    }
    // The writers leave these out in silence.
    const Properties& held = input_->properties();
    const InstrWriteOptions& format = write_.common;
    if (!held.binary_ids.empty() &&
        (format.text || format.indexed_version < kBinaryIdsVersion)) {
      return Cat(format.text ? "text"
                             : Cat("indexed version ", format.indexed_version),
                 " cannot hold build ids");
    }
    if (format.text && HasNamelessValues())
      return "text cannot hold call targets or vtables that have no name";
    const auto is_cut = [this](const Trace& trace) {
      return trace.functions.size() >
             merge_.max_trace_length.value_or(kUsualTraceLength);
    };
    if (held.traces.size() > result_.properties().traces.size() ||
        std::ranges::any_of(held.traces, is_cut))
      return "its temporal traces are past the limits of a merge";
    return "";
  }

  bool HasNamelessValues() const {
    const RecordTable& table = input_->table();
    for (const Record& record : table.records) {
      for (const size_t kind : {kCallTargets, kVtables}) {
        for (const Site& site : table.SitesOf(record, kind)) {
          for (const ValueCount entry : table.ValuesOf(site)) {
            const Guid guid{entry.value};
            if (entry.value != 0 && !result_.names().FindHashed(guid, guid))
              return true;
          }
        }
      }
    }
    return false;
  }

  bool failed_;
  const Sum& result_;
  MergeSettings merge_;
  WriteSettings write_;
  std::shared_ptr<const Sum> input_;
};

}  // namespace

void ReplacedInput::Note(const InstrFile* file) {
  failed |= file == nullptr;
  if (failed || file->format != FileFormat::kIndexed ||
      !file->properties.traces.empty())
    return;
  // LLVM's --write-prev-version puts vtable sites into version 11.
  kept_from_version =
      file->version == kBitmapsVersion ? kVtablesVersion : file->version;
}

absl::Status CheckReplacement(const ReplacedInput& input, const Sum& result,
                              const MergeSettings& merge,
                              const WriteSettings& write) {
  WriteSettings trial = write;
  trial.common.warn = nullptr;
  uint32_t& version = trial.common.indexed_version;
  if (version == 0) version = result.default_version;
  if (!input.failed && input.kept_from_version &&
      *input.kept_from_version <= version && !write.common.text &&
      !write.is_dropped)
    return absl::OkStatus();
  return InstrReplacement(input.failed, result, merge, std::move(trial))
      .Check(input.path);
}

}  // namespace slimprof::internal::instr
