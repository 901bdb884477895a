#include <algorithm>
#include <array>
#include <cassert>
#include <filesystem>
#include <tuple>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/report_command.h"
#include "cli/shared/share_flag.h"
#include "file/lists.h"
#include "file/merge_inputs.h"
#include "file/read_watch.h"

namespace slimprof::internal::cli {
namespace {

// The codes of warnings, which --ignore takes.
constexpr std::array kCodes = {"all-zero",
                               "decimal-guids",
                               "empty-name",
                               "gcc-name-clash",
                               "gcc-no-entry-count",
                               "large-counts",
                               "no-counts",
                               "no-functions",
                               "not-utf8",
                               "other-mangling",
                               "other-program",
                               "paths",
                               "probes",
                               "reader",
                               "saturated",
                               "suffixes",
                               "summary-mismatch",
                               "unflagged-discriminators",
                               "whole-file-load",
                               "wild-counter",
                               "wrapped-lines"};

class Check final : public ReportCommand {
  CommandHelp Help() const override {
    return {
        "FILE", "Say whether a profile is sound, and whether it still fits",
        "  slimprof check --strict --min-functions=1000 app.prof\n"
        "  slimprof check --binary=app --min-match=90% app.prof\n"
        "  slimprof check --binary=app --write-remapping=new.map app.prof\n"
        "  slimprof check --baseline=old.prof --min-similarity=70% new.prof\n"};
  }

  void DefineForBoth(Flags& flags) override {
    flags.Add("min-functions=N", &min_functions_, "Fail with fewer functions");
    flags.Add("min-samples=N", &min_samples_, "Fail with fewer samples");
    const auto ignore = [this](std::string_view codes) {
      for (const absl::string_view code : absl::StrSplit(ToAbsl(codes), ',')) {
        if (std::ranges::count(kCodes, code) == 0)
          return InvalidArgument(Quote(ToStd(code)), " is not one of ",
                                 absl::StrJoin(kCodes, ", "));
        ignored_.emplace_back(code);
      }
      return absl::OkStatus();
    };
    flags.Add("ignore=CODE,...", ignore,
              "Leave out the warnings with these codes");
    DefineBinary(flags);
    AddShareFlag(flags, "min-match=P%", &limits_.min_match,
                 "Fail if less of the samples fits the program (50%)");
    flags.Add("write-remapping=FILE", &remapping_path_,
              "Write the program's new names, for merge -r");
    flags.Add("baseline=OLD", &baseline_, "A profile to compare with");
    AddShareFlag(flags, "min-similarity=P%", &limits_.min_similarity,
                 "Fail if the two are less alike");
    AddShareFlag(flags, "max-lost=P%", &limits_.max_lost,
                 "Fail if more of OLD is in functions now absent",
                 /*is_ceiling=*/true);
    AddShareFlag(flags, "max-drop=P%", &limits_.max_drop,
                 "Fail if the sum of samples fell by more",
                 /*is_ceiling=*/true);
    DefineLimit(flags, 10, "How many functions to list");
    flags.Add("json", &style_.json, "Print JSON, also on failure");
    style_.names.Define(flags);
  }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const FileKind kind, FindKind(operands));
    result_.is_instr = kind == FileKind::kInstr;
    ASSIGN_OR_RETURN(const Words paths, ListFiles(operands.words));
    const bool alone = paths.size() == 1 && operands.words[0] == paths[0];
    RETURN_IF_ERROR(CheckFlags(paths[0]));
    if (compares() && !alone)
      return InvalidArgument(
          "--binary and --baseline take one profile; merge these first");
    // A comparison reads an instrumentation profile again, which may be a pipe.
    if (compares() && result_.is_instr) OpenAndKeep(paths[0]).IgnoreError();
    ASSIGN_OR_RETURN(Printer out, OpenReport(WithFiles(operands.words)));
    std::vector<analysis::Soundness> files = {{paths[0]}};
    if (result_.is_instr) {
      ASSIGN_OR_RETURN(files, ExamineInstr(paths));
    } else {
      files[0].status = ExamineSamples(files[0]);
    }

    size_t failed = 0;
    for (analysis::Soundness& file : files) {
      WarnOfSuspicions(file);
      failed += file.status.ok() ? 0 : 1;
    }
    absl::Status status = files[0].status;
    if (!alone && failed != 0)
      status =
          DataLoss(failed, " of ", files.size(), " files failed the check");
    status.Update(console().DeferredFailure());
    console().EndStrict();  // The verdict is printed even after a warning.
    if (alone) {
      if (!style_.json && !result_.fit && !result_.drift)
        RETURN_IF_ERROR(status);
      result_.file = std::move(files[0]);
      result_.file.status = status;
      PrintCheckResult(out, style_, result_);
    } else {
      PrintCheckedFiles(out, style_, files, status.ok());
    }
    status.Update(out.Commit());
    return status;
  }

  bool compares() const { return has_binary_flag() || baseline_; }

  // `inputs`, and the files that the flags name.
  Words WithFiles(Words inputs) const {
    if (baseline_) inputs.push_back(*baseline_);
    return WithBinaryFiles(std::move(inputs));
  }

  // Each run of a program writes an instrumentation profile, so `check` takes
  // many of those, and directories.
  absl::StatusOr<Words> ListFiles(const Words& operands) {
    if (!result_.is_instr) {
      RETURN_IF_ERROR(ExpectOperands(operands, 1));
      return operands;
    }
    ASSIGN_OR_RETURN(const auto files,
                     ListInputs({operands}, output_path(), console().warn()));
    return PathsOf(files);
  }

  absl::Status CheckFlags(const std::string& path) {
    if (!baseline_ &&
        (limits_.min_similarity || limits_.max_lost || limits_.max_drop))
      return InvalidArgument(
          "--min-similarity, --max-lost and --max-drop need --baseline");
    if (baseline_ == "") return InvalidArgument("--baseline needs a file");
    if (baseline_ == "-" && path == "-")
      return InvalidArgument("standard input can be read only once");
    if (limits_.min_match && !has_binary_flag())
      return InvalidArgument("--min-match needs --binary");
    if (remapping_path_) RETURN_IF_ERROR(CheckRemappingPath(path));
    if (result_is_terminal()) style_.names.FitTerminal();
    return absl::OkStatus();
  }

  absl::Status CheckRemappingPath(const std::string& path) const {
    const std::string& target = *remapping_path_;
    if (!has_binary_flag())
      return InvalidArgument("--write-remapping needs --binary");
    if (target.empty())
      return InvalidArgument("--write-remapping needs a file");
    if (std::filesystem::path(target).lexically_normal() ==
            std::filesystem::path(output_path()).lexically_normal() ||
        SameFile(target, output_path()))
      return InvalidArgument(
          "--write-remapping and the report need different files");
    if (std::ranges::any_of(WithFiles({path}), [&](const std::string& input) {
          return SameFile(input == "-" ? "/dev/stdin" : input, target);
        }))
      return InvalidArgument(
          PrintablePath(target),
          ": the remapping would replace a profile or a binary");
    WatchReadsOf(target);
    return absl::OkStatus();
  }

  absl::Status ExamineSamples(analysis::Soundness& file) {
    FileInfo info;
    ASSIGN_OR_RETURN(const AnyProfile profile,
                     Load(file.path, SuspectReader(file), &info));
    ASSIGN_OR_RETURN(const CheckReport report,
                     CheckProfile(*profile.samples(), info.format, threads()));
    result_.census = report.census;
    file.functions = report.census.functions;
    file.total = report.census.samples;
    std::ranges::copy(report.suspicions, std::back_inserter(file.suspicions));
    CheckSize(file);
    return Compare(profile, file);
  }

  absl::StatusOr<std::vector<analysis::Soundness>> ExamineInstr(
      const Words& paths) {
    ASSIGN_OR_RETURN(const instr::MergeSettings settings, merge_settings());
    ASSIGN_OR_RETURN(auto files, analysis::CheckInstrFiles(paths, settings));
    const bool is_sound = files[0].status.ok();
    for (analysis::Soundness& file : files) CheckSize(file);
    if (compares() && is_sound) {
      // The reader's warnings have been heard already.
      const absl::StatusOr<AnyProfile> profile = Load(paths[0], {});
      files[0].status.Update(profile.ok() ? Compare(*profile, files[0])
                                          : profile.status());
    }
    return files;
  }

  static WarningHandler SuspectReader(analysis::Soundness& file) {
    return [&file](std::string_view message) {
      file.suspicions.push_back({"reader", std::string(message)});
    };
  }

  absl::StatusOr<AnyProfile> Load(const std::string& path, WarningHandler warn,
                                  FileInfo* info = nullptr) {
    if (result_.is_instr) {
      ASSIGN_OR_RETURN(instr::MergeSettings settings, merge_settings());
      settings.common.warn = std::move(warn);
      ASSIGN_OR_RETURN(auto sum, instr::LoadSum(path, settings));
      return Keep(std::move(sum));
    }
    ReadOptions options = read_options();
    options.warn = std::move(warn);
    options.file_info = info;
    ASSIGN_OR_RETURN(Profile profile, Read(path, options));
    return Keep(std::move(profile));
  }

  void CheckSize(analysis::Soundness& file) const {
    for (const auto& [what, found, wanted] :
         {std::tuple("functions", file.functions, min_functions_),
          {"samples", file.total, min_samples_}}) {
      if (!file.status.ok() || found >= wanted) continue;
      file.state = analysis::Soundness::kSmall;
      file.status =
          FailedPrecondition(PrintablePath(file.path), ": ", found, " ", what,
                             ", but --min-", what, " is ", wanted);
    }
  }

  // Gives an error in reading, or else the first limit that `file` has passed.
  absl::Status Compare(AnyProfile profile, analysis::Soundness& file) {
    absl::Status status = file.status;
    RETURN_IF_ERROR(OpenBinary());
    if (remapping_path_) RETURN_IF_ERROR(CheckUnread(*remapping_path_));
    if (has_binary_flag()) {
      ASSIGN_OR_RETURN(Fit fit, MeasureFit(profile, binary(), threads()));
      status.Update(CheckFit(std::move(fit), file));
    }
    if (!baseline_) return status;
    ASSIGN_OR_RETURN(const AnyProfile baseline,
                     Load(*baseline_, SuspectReader(file)));
    result_.baseline_path = *baseline_;
    ASSIGN_OR_RETURN(result_.drift, analysis::CheckDrift(baseline, profile,
                                                         limits_, threads()));
    if (const auto& breach = result_.drift->breach) {
      const bool of_baseline = breach->gate == analysis::Breach::kEmptyBaseline;
      status.Update(BreachError(of_baseline ? *baseline_ : file.path, *breach,
                                result_.drift->context_sensitive
                                    ? ", in the context-sensitive records"
                                    : ""));
    }
    return status;
  }

  // Writes the remapping even if the profile fits too little.
  absl::Status CheckFit(Fit fit, analysis::Soundness& file) {
    const std::string prefix =
        result_.is_instr ? PrintablePath(file.path) + ": " : "";
    for (const Fit::Cause& cause : fit.causes)
      file.suspicions.push_back(
          {cause.suspicion.code, prefix + CauseMessage(cause)});
    RETURN_IF_ERROR(FinishBinary());
    result_.binary = binary();
    result_.fit = std::move(fit);
    if (remapping_path_)
      RETURN_IF_ERROR(
          WriteRemapping(*remapping_path_, *result_.fit, console()));
    const auto breach = analysis::CheckFit(*result_.fit, limits_);
    if (!breach) return absl::OkStatus();
    return BreachError(file.path, *breach,
                       limits_.min_match
                           ? ""
                           : " by default, since a profile that fits less may "
                             "make the program slower than none");
  }

  // Also drops the suspicions that --ignore names.
  void WarnOfSuspicions(analysis::Soundness& file) {
    std::erase_if(file.suspicions, [this](const Suspicion& suspicion) {
      assert(std::ranges::count(kCodes, suspicion.code) == 1);
      return std::ranges::count(ignored_, suspicion.code) != 0;
    });
    for (const auto& [code, message] : file.suspicions) {
      const bool has_path = result_.is_instr || code == "reader";
      console().Warn(has_path ? "" : PrintablePath(file.path) + ": ", message,
                     " [", code, "]");
    }
  }

  uint64_t min_functions_ = 0;
  uint64_t min_samples_ = 0;
  analysis::Limits limits_;
  Words ignored_;
  std::optional<std::string> remapping_path_;
  std::optional<std::string> baseline_;
  CheckResult result_;
};

}  // namespace

std::unique_ptr<Command> MakeCheck() { return std::make_unique<Check>(); }

}  // namespace slimprof::internal::cli
