#include "analysis/census.h"

#include <algorithm>
#include <functional>

#include "analysis/kinds.h"
#include "base/errors.h"
#include "base/parallel.h"
#include "instr/formats/read.h"
#include "instr/store/summary.h"

namespace slimprof::internal::analysis {
namespace {

uint64_t TotalOf(const instr::RecordTable& table) {
  WideSum total = 0;
  for (const instr::Record& record : table.records)
    total += CountOf(table, record);
  return Saturate(total);
}

Soundness::State StateAfter(const absl::Status& failed_read) {
  if (absl::IsOutOfRange(failed_read)) return Soundness::kCut;
  return absl::IsUnimplemented(failed_read) ||
                 absl::IsFailedPrecondition(failed_read)
             ? Soundness::kUnsupported
             : Soundness::kDamaged;
}

// `file` is scratch.
Soundness CheckInstrFile(const std::string& path,
                         const instr::MergeSettings& settings,
                         instr::SharedSum& shared_sum, instr::InstrFile& file) {
  const std::string shown = PrintablePath(path);
  const absl::StatusOr<InputPtr> input = settings.open(path);
  if (!input.ok()) return {path, Soundness::kUnreadable, input.status()};
  instr::FileBuilder builder(**input, shared_sum, /*for_sum=*/false, file);
  if (const absl::Status status =
          instr::ReadInstrFile(builder, settings.correlation);
      !status.ok())
    return {path, StateAfter(status), status};
  if (file.format == instr::FileFormat::kEmpty)
    return {path, Soundness::kEmpty,
            DataLoss(shown, ": empty raw profile file")};

  Soundness result{path};
  for (std::string& warning : std::exchange(file.warnings, {}))
    result.suspicions.push_back({"reader", std::move(warning)});
  result.status = instr::CheckCounters(shown, file, builder.names(), nullptr);
  if (!result.status.ok()) {
    result.state = Soundness::kDamaged;
    return result;
  }
  for (std::string& warning : file.warnings)
    result.suspicions.push_back({"wild-counter", std::move(warning)});
  if (std::ranges::all_of(file.table.counters, std::logical_not()))
    result.suspicions.push_back(
        {"no-counts", shown + ": every counter is zero"});
  result.functions = file.record_count;
  result.total = TotalOf(file.table);
  return result;
}

}  // namespace

// Only extended binary stores this flag. A reader sets it for the other
// formats, since their names may have such suffixes.
bool HasUniqueSuffixes(const Profile& profile, Format format) {
  if (format == Format::kExtendedBinary) return profile.flags().unique_suffixes;
  for (const auto [id, name] : NameReader(NamesOf(profile))) {
    if (name.text().find(kUniqueSuffix) != std::string_view::npos) return true;
  }
  return false;
}

InstrCensus TakeInstrCensus(const instr::InstrFile& file) {
  const instr::RecordTable& table = file.table;
  const bool has_cs = (file.properties.flags & instr::kContextSensitive) != 0;
  InstrCensus census{.total = TotalOf(table)};
  instr::Summariser summariser;
  for (const instr::Record& record : table.records) {
    if (std::ranges::max(table.CountersOf(record)) != 0)
      ++census.covered_functions;
    if (has_cs && instr::IsCsHash(record.hash)) {
      ++census.context_sensitive_functions;
    } else {
      summariser.Add(table.CountersOf(record));
    }
  }
  census.zero_counters = std::ranges::count(table.counters, 0);
  census.summary = summariser.Finish();
  return census;
}

absl::StatusOr<std::vector<Soundness>> CheckInstrFiles(
    std::span<const std::string> paths, const instr::MergeSettings& settings) {
  constexpr uint64_t kBytesPerWorker = uint64_t{4} << 20U;
  const Work work{paths.size(), settings.common.threads, kBytesPerWorker};
  PerWorker<instr::InstrFile> scratch(work);
  instr::Sum names;
  instr::SharedSum shared_sum(names);
  Progress progress(settings.common.progress, "checking", paths.size());
  std::vector<Soundness> results(paths.size());
  RETURN_IF_ERROR(RunTasks(work, [&](size_t worker, size_t i) {
    results[i] =
        CheckInstrFile(paths[i], settings, shared_sum, scratch[worker]);
    progress.Advance(1);
    return absl::OkStatus();
  }));
  return results;
}

}  // namespace slimprof::internal::analysis
