#include "cli/instr/instr_command.h"

#include "base/errors.h"
#include "instr/overlap.h"

namespace slimprof::internal::cli {

instr::MergeSettings InstrCommand::merge_settings() {
  return {.common = {.threads = threads(),
                     .warn = console().warn(),
                     .progress = console().progress()},
          .open = [this](const std::string& path) { return OpenInput(path); }};
}

absl::Status InstrCommand::ReadFile(const std::string& path,
                                    instr::LoneFile& file) {
  ASSIGN_OR_RETURN(const InputPtr input, OpenInput(path));
  RETURN_IF_ERROR(instr::ReadLoneFile(*input, file));
  for (const std::string& warning : file.file.warnings) console().Warn(warning);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<instr::Sum>> InstrCommand::ReadSum(
    const std::string& path) {
  return instr::LoadSum(path, merge_settings());
}

WideSum CountOf(const instr::RecordTable& table, const instr::Record& record) {
  if (table.IsPseudo(record)) return 0;
  WideSum sum = 0;
  for (const uint64_t count : table.CountersOf(record)) sum += count;
  return sum;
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
