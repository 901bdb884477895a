#ifndef SLIMPROF_CLI_INSTR_INSTR_COMMAND_H_
#define SLIMPROF_CLI_INSTR_INSTR_COMMAND_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/counts.h"
#include "cli/framework/command.h"
#include "instr/formats/correlation.h"
#include "instr/formats/read.h"
#include "instr/ops/merge.h"

namespace slimprof::internal::cli {

// A command that reads instrumentation profiles.
class InstrCommand : public Command {
 protected:
  explicit InstrCommand(std::string_view operands) : operands_(operands) {}

  // Null unless a flag names a program, or a place to find one.
  absl::StatusOr<const instr::Correlation*> correlation();

  absl::StatusOr<instr::MergeSettings> merge_settings();
  // Warns if `table` has only records that --cs would take.
  void SuggestCs(const std::string& path, const instr::RecordTable& table,
                 uint64_t flags);
  // The records as the file has them.
  absl::Status ReadFile(const std::string& path, instr::LoneFile& file);
  // With equal keys added up.
  absl::StatusOr<std::shared_ptr<instr::Sum>> ReadSum(const std::string& path);

 private:
  // The rest of the help is that of the variant for samples.
  CommandHelp Help() const final { return {.operands = operands_}; }
  void DefineShared(Flags& flags) final;
  absl::Status CheckShared() const override { return absl::OkStatus(); }

  std::string_view operands_;
  instr::ProgramPlaces programs_;
  std::shared_ptr<const instr::Correlation> correlation_;
};

// What a record's counters add up to. Pseudo counts are none.
WideSum CountOf(const instr::RecordTable& table, const instr::Record& record);

// Of the records of one class that have that name. Null if there is none.
const instr::Record* HottestRecord(const instr::Sum& sum, Guid function,
                                   bool cs);

// By name id, what the records of one class add up to, or none if a name has no
// such record.
std::vector<std::optional<WideSum>> CountsByName(
    const instr::RecordTable& table, uint64_t flags, size_t names, bool cs);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_INSTR_INSTR_COMMAND_H_
