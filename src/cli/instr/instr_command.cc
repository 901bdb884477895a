#include "cli/instr/instr_command.h"

#include <algorithm>

#include "base/errors.h"
#include "cli/shared/elf_files.h"
#include "instr/ops/overlap.h"

namespace slimprof::internal::cli {

void InstrCommand::DefineShared(Flags& flags) {
  flags.Add("binary-file=ELF", &programs_.binaries,
            "A program built with -profile-correlate=binary; may repeat");
  flags.Add("debug-info=ELF", &programs_.debug_files,
            "The same for -profile-correlate=debug-info");
  flags.Add("debug-file-directory=DIR", &programs_.directories,
            "Find such programs by their build ids; may repeat");
  flags.AddChoice("correlate=binary|debug-info", &programs_.source,
                  {instr::CorrelateBy::kBinary, instr::CorrelateBy::kDebugInfo},
                  "How those were built (default: by content)");
  flags.Ignore({"max-debug-info-correlation-warnings=X"});
}

absl::StatusOr<const instr::Correlation*> InstrCommand::correlation() {
  const bool searches = !programs_.directories.empty();
  if (programs_.source != instr::CorrelateBy::kEither && !searches)
    return InvalidArgument("--correlate needs --debug-file-directory");
  if (correlation_ == nullptr && (searches || !programs_.binaries.empty() ||
                                  !programs_.debug_files.empty())) {
    RETURN_IF_ERROR(ProtectFrom("output", programs_.binaries));
    RETURN_IF_ERROR(ProtectFrom("output", programs_.debug_files));
    ASSIGN_OR_RETURN(correlation_, ReadCorrelation(programs_));
  }
  return correlation_.get();
}

void InstrCommand::SuggestCs(const std::string& path,
                             const instr::RecordTable& table, uint64_t flags) {
  if (table.records.empty() ||
      std::ranges::any_of(table.records, [flags](const instr::Record& record) {
        return instr::IsOfClass(record, flags, /*cs=*/false);
      }))
    return;
  console().Warn(PrintablePath(path),
                 ": it has only context-sensitive records; give --cs");
}

absl::StatusOr<instr::MergeSettings> InstrCommand::merge_settings() {
  ASSIGN_OR_RETURN(const instr::Correlation* const program, correlation());
  return instr::MergeSettings{
      .common = {.threads = threads(),
                 .warn = console().warn(),
                 .progress = console().progress()},
      .correlation = program,
      .open = [this](const std::string& path) { return OpenInput(path); }};
}

absl::Status InstrCommand::ReadFile(const std::string& path,
                                    instr::LoneFile& file) {
  ASSIGN_OR_RETURN(const InputPtr input, OpenInput(path));
  ASSIGN_OR_RETURN(const instr::Correlation* const program, correlation());
  RETURN_IF_ERROR(instr::ReadLoneFile(*input, file, program));
  for (const std::string& warning : file.file.warnings) console().Warn(warning);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<instr::Sum>> InstrCommand::ReadSum(
    const std::string& path) {
  ASSIGN_OR_RETURN(const instr::MergeSettings settings, merge_settings());
  return instr::LoadSum(path, settings);
}

WideSum CountOf(const instr::RecordTable& table, const instr::Record& record) {
  if (table.IsPseudo(record)) return 0;
  WideSum sum = 0;
  for (const uint64_t count : table.CountersOf(record)) sum += count;
  return sum;
}

const instr::Record* HottestRecord(const instr::Sum& sum, Guid function,
                                   bool cs) {
  const instr::Record* hottest = nullptr;
  for (const instr::Record& record : sum.table().records) {
    if (record.guid == function &&
        instr::IsOfClass(record, sum.properties().flags, cs) &&
        (hottest == nullptr ||
         CountOf(sum.table(), record) > CountOf(sum.table(), *hottest)))
      hottest = &record;
  }
  return hottest;
}

std::vector<std::optional<WideSum>> CountsByName(
    const instr::RecordTable& table, uint64_t flags, size_t names, bool cs) {
  std::vector<std::optional<WideSum>> counts(names);
  for (const instr::Record& record : table.records) {
    if (!instr::IsOfClass(record, flags, cs)) continue;
    std::optional<WideSum>& count = counts[Index(record.name)];
    count = count.value_or(0) + CountOf(table, record);
  }
  return counts;
}

}  // namespace slimprof::internal::cli
