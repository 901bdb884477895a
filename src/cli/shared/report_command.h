#ifndef SLIMPROF_CLI_SHARED_REPORT_COMMAND_H_
#define SLIMPROF_CLI_SHARED_REPORT_COMMAND_H_

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "cli/print/reports.h"
#include "cli/shared/profile_command.h"
#include "slimprof/report.h"

namespace slimprof::internal::cli {

// A command that prints a report of the analysis library, on either kind of
// profile. It owns the profiles and the program that it opens.
class ReportCommand : public ProfileCommand {
 protected:
  // Adds -n, which sets `style_.limit`.
  void DefineLimit(Flags& flags, size_t by_default, std::string_view help);
  // Adds --binary and --debug-binary.
  void DefineBinary(Flags& flags);

  absl::StatusOr<AnyProfile> OpenProfile(FileKind kind,
                                         const std::string& path);
  // Each owns the profile for as long as the command lives.
  AnyProfile Keep(Profile profile);
  AnyProfile Keep(std::shared_ptr<const instr::Sum> sum);
  // Warns if `profile` has only records that --cs would take.
  void WarnIfOnlyCs(const std::string& path, AnyProfile profile);

  bool has_binary_flag() const { return binary_path_.has_value(); }
  // Without --binary, binary() then has no program.
  absl::Status OpenBinary();
  const Binary& binary() const { return binary_; }
  // `inputs`, and the files that the two flags name.
  Words WithBinaryFiles(Words inputs) const;
  // Fails if the program could not be read, and notes what it lacks.
  absl::Status FinishBinary();

  ReportStyle style_;

 private:
  // Their elements never move.
  std::deque<Profile> sample_profiles_;
  std::deque<InstrProfile> instr_profiles_;
  std::optional<std::string> binary_path_;
  std::string debug_path_;
  Binary binary_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_REPORT_COMMAND_H_
