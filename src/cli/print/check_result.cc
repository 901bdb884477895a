#include "cli/print/check_result.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <filesystem>
#include <tuple>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "cli/print/ranking.h"
#include "cli/shared/share_flag.h"
#include "file/lists.h"
#include "file/read_watch.h"

namespace slimprof::internal::cli {
namespace {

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

// A profile that matched 9% cost its program 8.8% more instructions than none,
// while fresh ones saved four programs between 2% and 23%. On a straight line
// between those, a typical profile stops paying at a match of about a half.
constexpr double kDefaultMinMatch = 0.5;

// Fails if `share` has passed `limit`, which is a floor for a flag "--min-...".
absl::Status CheckLimit(const std::string& path, double share, const char* what,
                        std::string_view flag, std::optional<double> limit) {
  // A share that equals its limit must not fail by rounding.
  constexpr double kRounding = 1e-12;
  if (!limit || (flag.starts_with("--min") ? *limit - share : share - *limit) <=
                    kRounding)
    return absl::OkStatus();
  int decimals = 2;
  while (decimals < 10 && Percent(share, decimals) == Percent(*limit, decimals))
    ++decimals;
  return FailedPrecondition(PrintablePath(path), ": ", Percent(share, decimals),
                            " ", what, ", but ", flag, " is ",
                            absl::StrFormat("%.12g%%", 100 * *limit));
}

}  // namespace

void Gates::Define(Flags& flags) {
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
  binary_.Define(flags);
  AddShareFlag(flags, "min-match=P%", &min_match_,
               "Fail if less of the samples fits the program (50%)");
  flags.Add("write-remapping=FILE", &remapping_path_,
            "Write the program's new names, for merge -r");
  flags.Add("baseline=OLD", &baseline_, "A profile to compare with");
  AddShareFlag(flags, "min-similarity=P%", &min_similarity_,
               "Fail if the two are less alike");
  AddShareFlag(flags, "max-lost=P%", &max_lost_,
               "Fail if more of OLD is in functions now absent",
               /*is_ceiling=*/true);
  AddShareFlag(flags, "max-drop=P%", &max_drop_,
               "Fail if the sum of samples fell by more", /*is_ceiling=*/true);
  flags.Add("n|top=N", &rows_, "How many functions to list; 0 for all (10)");
  flags.Add("json", &json_, "Print JSON, also on failure");
  names_.Define(flags);
}

absl::Status Gates::CheckFlags(const std::string& path,
                               const std::string& output_path,
                               bool to_terminal) {
  if (!baseline_ && (min_similarity_ || max_lost_ || max_drop_))
    return InvalidArgument(
        "--min-similarity, --max-lost and --max-drop need --baseline");
  if (baseline_ == "") return InvalidArgument("--baseline needs a file");
  if (baseline_ == "-" && path == "-")
    return InvalidArgument("standard input can be read only once");
  if (min_match_ && !binary_.given())
    return InvalidArgument("--min-match needs --binary");
  if (remapping_path_) RETURN_IF_ERROR(CheckRemappingPath(path, output_path));
  if (to_terminal) names_.FitTerminal();
  return absl::OkStatus();
}

absl::Status Gates::CheckRemappingPath(const std::string& path,
                                       const std::string& output_path) const {
  const std::string& target = *remapping_path_;
  if (!binary_.given())
    return InvalidArgument("--write-remapping needs --binary");
  if (target.empty()) return InvalidArgument("--write-remapping needs a file");
  if (std::filesystem::path(target).lexically_normal() ==
          std::filesystem::path(output_path).lexically_normal() ||
      SameFile(target, output_path))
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

absl::StatusOr<Binary*> Gates::OpenBinary() {
  RETURN_IF_ERROR(binary_.Open());
  if (remapping_path_) RETURN_IF_ERROR(CheckUnread(*remapping_path_));
  return binary_.get();
}

Words Gates::WithFiles(Words inputs) const {
  if (baseline_) inputs.push_back(*baseline_);
  return binary_.WithFiles(std::move(inputs));
}

bool Gates::Ignores(const std::string& code) const {
  assert(std::ranges::count(kCodes, code) == 1);
  return std::ranges::count(ignored_, code) != 0;
}

absl::Status Gates::CheckSize(const std::string& path, uint64_t functions,
                              uint64_t samples) const {
  for (const auto& [what, found, wanted] :
       {std::tuple("functions", functions, min_functions_),
        {"samples", samples, min_samples_}}) {
    if (found >= wanted) continue;
    return FailedPrecondition(PrintablePath(path), ": ", found, " ", what,
                              ", but --min-", what, " is ", wanted);
  }
  return absl::OkStatus();
}

absl::Status Gates::CheckFit(const std::string& path, Fit fit,
                             Console& console) {
  RETURN_IF_ERROR(binary_.Finish(console));
  fit_ = std::move(fit);
  if (remapping_path_) {
    RETURN_IF_ERROR(fit_->remapping.Write(*remapping_path_, console));
    if (fit_->remapping_lack != nullptr)
      console.Note("note: ", fit_->remapping_lack);
  }
  absl::Status status =
      CheckLimit(path, Share(fit_->fitting, fit_->samples),
                 "of the samples fit the program", "--min-match",
                 min_match_.value_or(kDefaultMinMatch));
  if (status.ok() || min_match_) return status;
  return FailedPrecondition(status.message(),
                            " by default, since a profile that fits less may "
                            "make the program slower than none");
}

absl::Status Gates::CheckDrift(const std::string& path,
                               const ShareChanges& changes) {
  Drift& drift = *(
      drift_ = Drift{changes.similarity, changes.old_total, changes.new_total});
  for (const ShareChanges::Group& group : changes.groups) {
    for (const ShareChange& function : group.functions) {
      if (function.new_count != 0 || function.old_count == 0) continue;
      drift.lost += function.old_share;
      drift.gone.push_back(function);
    }
  }
  SortByChange(drift.gone);
  if (drift.old_samples == 0 && (max_lost_ || max_drop_))
    return FailedPrecondition(
        PrintablePath(*baseline_),
        ": the baseline has no samples, so it can show no loss");
  absl::Status status =
      CheckLimit(path, drift.similarity, "similar to the baseline",
                 "--min-similarity", min_similarity_);
  status.Update(CheckLimit(path, drift.lost,
                           "of the baseline's samples are lost", "--max-lost",
                           max_lost_));
  status.Update(CheckLimit(
      path,
      Share(drift.old_samples - std::min(drift.old_samples, drift.new_samples),
            drift.old_samples),
      "fewer samples than the baseline", "--max-drop", max_drop_));
  return status;
}

void Gates::Print(Printer& out) const {
  if (fit_) PrintFit(out);
  if (drift_) PrintDrift(out);
}

void Gates::PrintFit(Printer& out) const {
  const auto row = [&](const char* label, WideSum part,
                       const std::string& text) {
    out.Put(absl::StrFormat("%-10s %8s  %s\n", label,
                            Percent(Share(part, fit_->samples)), text));
  };
  out.Put("Program    ", binary_.get()->name(), "\n");
  row("Found", fit_->found, "of the samples are in functions that it has");
  row("Match", fit_->fitting,
      Cat("are found, with no sign that their ", fit_->evidence,
          " have changed"));
  if (fit_->unchecked != 0)
    row("Unchecked", fit_->unchecked,
        Cat("count as a match, but have no ", fit_->evidence, " to compare"));
  if (!fit_->misses.empty())
    out.Put("\nMisses: ", fit_->misses.size(),
            "\n    Share  Reason    Function\n");
  for (const Fit::Miss& miss : FirstRows(fit_->misses, rows_)) {
    const std::string start = absl::StrFormat(
        "%9s  %-8s  ", Percent(Share(miss.samples, fit_->samples)),
        ReasonName(miss.reason));
    out.Put(start, names_.Cell(miss.name.text, start.size()), "\n");
  }
  out.Put("\n");
}

void Gates::PrintDrift(Printer& out) const {
  out.Put("Baseline   ", PrintablePath(*baseline_), "\n");
  out.Put(absl::StrFormat("Similarity %8s\n", Percent(drift_->similarity)));
  out.Put(absl::StrFormat(
      "Lost       %8s  of its samples are in functions that now have none\n",
      Percent(drift_->lost)));
  out.Put("Samples    ", drift_->old_samples, " -> ", drift_->new_samples,
          "\n");
  if (!drift_->gone.empty())
    out.Put("\nLost functions: ", drift_->gone.size(),
            "\n    Share  Function\n");
  for (const ShareChange& function : FirstRows(drift_->gone, rows_)) {
    const std::string start =
        absl::StrFormat("%9s  ", Percent(function.old_share));
    out.Put(start, names_.Cell(function.name, start.size()), "\n");
  }
  out.Put("\n");
}

void Gates::AddTo(Json& verdict) const {
  if (fit_) {
    Json misses = JsonOfRows(
        RowsOf(FirstRows(fit_->misses, rows_)), [this](const Fit::Miss& miss) {
          Json row = ToJson(RankedName{miss.name.text, Saturate(miss.samples),
                                       Share(miss.samples, fit_->samples)});
          row.Set("reason", ReasonName(miss.reason));
          if (!miss.found_as.empty()) row.Set("found_as", miss.found_as);
          return row;
        });
    verdict.Set("binary", {{"file", binary_.get()->path()},
                           {"found", Share(fit_->found, fit_->samples)},
                           {"match", Share(fit_->fitting, fit_->samples)},
                           {"unchecked", Share(fit_->unchecked, fit_->samples)},
                           {"misses_count", fit_->misses.size()},
                           {"misses", std::move(misses)}});
  }
  if (!drift_) return;
  Json gone = JsonOfRows(
      RowsOf(FirstRows(drift_->gone, rows_)), [](const ShareChange& function) {
        return ToJson(
            RankedName{function.name, function.old_count, function.old_share});
      });
  verdict.Set("baseline", {{"file", *baseline_},
                           {"similarity", drift_->similarity},
                           {"samples", drift_->old_samples},
                           {"lost", drift_->lost},
                           {"lost_functions_count", drift_->gone.size()},
                           {"lost_functions", std::move(gone)}});
}

}  // namespace slimprof::internal::cli
