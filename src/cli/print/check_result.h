// The limits of `check`, and its report on them, for any kind of profile.
#ifndef SLIMPROF_CLI_PRINT_CHECK_RESULT_H_
#define SLIMPROF_CLI_PRINT_CHECK_RESULT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/framework/json.h"
#include "cli/framework/printer.h"
#include "cli/shared/report_command.h"
#include "cli/print/changes.h"
#include "analysis/fit.h"
#include "cli/print/name_column.h"

namespace slimprof::internal::cli {

class Gates {
 public:
  void Define(Flags& flags);
  absl::Status CheckFlags(const std::string& path,
                          const std::string& output_path, bool to_terminal);
  // Null without --binary.
  absl::StatusOr<Binary*> OpenBinary();

  bool json() const { return json_; }
  bool compares() const { return binary_.given() || baseline_; }
  const std::optional<std::string>& baseline() const { return baseline_; }
  // `inputs`, and the files that the flags name.
  Words WithFiles(Words inputs) const;
  bool Ignores(const std::string& code) const;

  // Each fails if a limit is passed. The last two keep what is to be printed,
  // and CheckFit() writes the remapping either way.
  absl::Status CheckSize(const std::string& path, uint64_t functions,
                         uint64_t samples) const;
  absl::Status CheckFit(const std::string& path, Fit fit, Console& console);
  absl::Status CheckDrift(const std::string& path, const ShareChanges& changes);

  bool has_report() const { return fit_ || drift_; }
  void Print(Printer& out) const;
  void AddTo(Json& verdict) const;

 private:
  struct Drift {
    double similarity;
    uint64_t old_samples;
    uint64_t new_samples;
    double lost = 0;  // The baseline's share in `gone`.
    std::vector<ShareChange> gone = {};
  };

  absl::Status CheckRemappingPath(const std::string& path,
                                  const std::string& output_path) const;
  void PrintFit(Printer& out) const;
  void PrintDrift(Printer& out) const;

  uint64_t min_functions_ = 0;
  uint64_t min_samples_ = 0;
  Words ignored_;
  BinaryFlags binary_;
  std::optional<double> min_match_;
  std::optional<std::string> remapping_path_;
  std::optional<std::string> baseline_;
  std::optional<double> min_similarity_;
  std::optional<double> max_lost_;
  std::optional<double> max_drop_;
  size_t rows_ = 10;
  bool json_ = false;
  NameColumn names_;
  std::optional<Fit> fit_;
  std::optional<Drift> drift_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_CHECK_RESULT_H_
