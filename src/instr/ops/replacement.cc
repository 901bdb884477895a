#include "instr/ops/replacement.h"

#include <algorithm>
#include <memory>
#include <string_view>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "file/merge_rules.h"
#include "instr/store/layout.h"
#include "slimprof/output.h"

namespace slimprof::internal::instr {
namespace {

// For a trial of a writer, which tells of its losses before its first byte.
class ClosedOutput final : public Output {
  absl::Status Append(std::string_view /*bytes*/) override { return Commit(); }
  absl::Status Commit() override { return absl::CancelledError(); }
};

// Reads the input as the merge did, so that what a flag leaves out is no loss.
// A file is read whole or not at all, so its warnings do not matter.
absl::StatusOr<std::shared_ptr<Sum>> ReadAgain(const std::string& path,
                                               MergeSettings read) {
  read.common = {.warn = IgnoreWarning};
  read.on_input = nullptr;
  read.max_traces = read.max_traces.value_or(kMaxCount);
  read.max_trace_length = read.max_trace_length.value_or(kMaxCount);
  return LoadSum(path, read);
}

bool DropsAll(const Sum& sum, const WriteSettings& write) {
  return write.is_dropped &&
         std::ranges::all_of(sum.table().records, [&](const Record& record) {
           return write.is_dropped(sum.NameOf(record));
         });
}

bool HasNamelessValues(const Sum& input, const Sum& result) {
  const RecordTable& table = input.table();
  for (const Record& record : table.records) {
    for (const size_t kind : {kCallTargets, kVtables}) {
      for (const Site& site : table.SitesOf(record, kind)) {
        for (const ValueCount entry : table.ValuesOf(site)) {
          const Guid guid{entry.value};
          if (entry.value != 0 && !result.names().FindHashed(guid, guid))
            return true;
        }
      }
    }
  }
  return false;
}

std::string FindLoss(const Sum& input, const Sum& result,
                     const MergeSettings& merge, const WriteSettings& write) {
  ClosedOutput nowhere;
  if (const absl::Status trial = Write(input, nowhere, write);
      IsRefusedLoss(trial)) {
    const std::string_view message = ToStd(trial.message());
    return std::string(
        message.substr(0, message.size() - kHowToAcceptLoss.size()));
  }
  // The writers leave out the following without a warning.
  const Properties& held = input.properties();
  const InstrWriteOptions& format = write.common;
  if (!held.binary_ids.empty() &&
      (format.text || format.indexed_version < kBinaryIdsVersion)) {
    return Cat(
        format.text ? "text" : Cat("indexed version ", format.indexed_version),
        " cannot hold build ids");
  }
  if (format.text && HasNamelessValues(input, result))
    return "text cannot hold call targets or vtables that have no name";
  const auto is_cut = [&merge](const Trace& trace) {
    return trace.functions.size() >
           merge.max_trace_length.value_or(kUsualTraceLength);
  };
  if (held.traces.size() > result.properties().traces.size() ||
      std::ranges::any_of(held.traces, is_cut))
    return "its temporal traces are past the limits of a merge";
  return "";
}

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

absl::Status CheckInstrReplacement(const ReplacedInput& input,
                                   const Sum& result,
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
  std::shared_ptr<const Sum> held;
  return CheckReplacement(
      input.path,
      [&](const WarningHandler& /*warn*/) -> absl::Status {
        if (input.failed) return DataLoss("the merge has skipped it");
        ASSIGN_OR_RETURN(held, ReadAgain(input.path, merge));
        return absl::OkStatus();
      },
      [&] { return !held->table().records.empty() && DropsAll(result, write); },
      [&]() -> absl::StatusOr<std::string> {
        return FindLoss(*held, result, merge, trial);
      });
}

}  // namespace slimprof::internal::instr
