#ifndef SLIMPROF_CLI_SHARED_PROFILE_COMMAND_H_
#define SLIMPROF_CLI_SHARED_PROFILE_COMMAND_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/shared/sample_command.h"
#include "instr/formats/correlation.h"
#include "instr/formats/read.h"
#include "instr/ops/merge.h"
#include "slimprof/kind.h"

namespace slimprof::internal::cli {

// What a command's operands may be, beside profiles.
struct OperandRule {
  size_t files = SIZE_MAX;  // Later operands are no files.
  bool traces = false;
};

// A command that reads instrumentation profiles as well as sample profiles. Its
// Run() begins with FindKind().
class ProfileCommand : public SampleCommand {
 protected:
  // Each defines a section of the help. Those for one kind of profile are
  // called again to tell which flags instrumentation profiles ignore.
  virtual void DefineForBoth(Flags& flags) = 0;
  virtual void DefineForSamples(Flags& /*flags*/) {}
  virtual void DefineForInstr(Flags& /*flags*/) {}
  // Adds --cs, for DefineForInstr().
  void DefineCs(Flags& flags);

  // The kind that --sample or --instr gives, or else that of the inputs, which
  // must agree. It is never kUnknown. Warns of flags that the kind ignores.
  absl::StatusOr<FileKind> FindKind(const Operands& operands,
                                    OperandRule rule = {});
  // The same for `paths` in which directories have been expanded already.
  absl::StatusOr<FileKind> FindKindOfFiles(const Words& paths,
                                           const Words& given_flags,
                                           bool traces = false);

  // The records of an instrumentation profile, as the file has them.
  absl::Status ReadFile(const std::string& path, instr::UnmergedFile& file);
  // The same, with equal keys added up.
  absl::StatusOr<std::shared_ptr<instr::Sum>> ReadSum(const std::string& path);
  absl::StatusOr<instr::MergeSettings> merge_settings();
  // Null unless a flag names a program, or a place to find one.
  absl::StatusOr<const instr::Correlation*> correlation();

  bool cs() const { return cs_; }
  // Warns if --cs is not given, and `table` has only records that it takes.
  void SuggestCs(const std::string& path, const instr::RecordTable& table,
                 uint64_t flags);

 private:
  void Define(Flags& flags) final;
  void DefineShared(Flags& /*flags*/) final {}
  void DefineAllForSamples(Flags& flags);
  void DefineAllForInstr(Flags& flags);

  absl::Status TakeKindFromContent(Words paths, bool traces);
  absl::Status CheckKind(const std::string& path, FileKind kind) const;
  void WarnOfSampleFlags(const Words& given);

  FileKind kind_ = FileKind::kUnknown;
  std::string first_of_kind_;  // The input that `kind_` was taken from.
  bool cs_ = false;
  instr::ProgramPlaces programs_;
  std::shared_ptr<const instr::Correlation> correlation_;
};

// The refusal of --profiled-binary.
absl::Status MemProfProgramError();

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_PROFILE_COMMAND_H_
