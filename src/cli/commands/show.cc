#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "cli/commands/commands.h"
#include "cli/samples/function_printers.h"
#include "cli/samples/pattern.h"
#include "cli/samples/sample_command.h"
#include "cli/samples/summary_printers.h"
#include "cli/samples/thresholds.h"
#include "slimprof/inspect.h"
#include "storage/profile/profile_data.h"

namespace slimprof::cli {
namespace {

// Saturates.
absl::StatusOr<uint64_t> SumOfTotals(const Profile& profile) {
  const internal::SourcePtr source = internal::DataOf(profile).functions;
  uint64_t sum = 0;
  for (size_t function = 0; function < source->size(); ++function) {
    ASSIGN_OR_RETURN(const uint64_t total, source->Total(function));
    sum = internal::SaturatingAdd(sum, total);
  }
  return sum;
}

class Show final : public SampleCommand {
  CommandHelp Help() const override {
    return {"FILE", "Print the functions, summary or sections of a profile",
            "  slimprof show --function=main app.prof\n"
            "  slimprof show --all-functions=false --topn=20 app.prof\n"
            "  slimprof show --json app.prof -o app.json\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("function=NAME", &function_,
              "Print only this function or context");
    flags.Add("all-functions", &all_functions_,
              "With =false, print no functions");
    flags.Add("json", &json_, "Print the functions as JSON");
    flags.AddChoice("show-format=text|json", &json_format_, {false, true},
                    "The same as --json");
    flags.Add("show-prof-sym-list", &symbols_, "Print the symbol list");
    flags.Add("detailed-summary", &summary_, "Print the summary");
    flags.Add(
        "detailed-summary-cutoffs=N,...",
        [this](std::string_view list) { return AddCutoffs(list); },
        "Its rows, in millionths");
    flags.Add("hot-func-list", &hot_list_, "List the hot functions");
    flags.Add("topn=N", &hot_rows_, "List the N hottest");
    flags.Add("show-sec-info-only", &sections_only_,
              "Print only the table of sections");
    thresholds_.Define(flags);
    flags.Ignore({"binary-ids", "counts", "covered", "ic-targets",
                  "list-below-cutoff", "memop-sizes", "profile-version",
                  "show-vtables", "showcs", "temporal-profile-traces", "text",
                  "debug-info=X", "max-debug-info-correlation-warnings=X",
                  "profiled-binary=X", "value-cutoff=X"});
  }

  absl::Status AddCutoffs(std::string_view list) {
    for (const absl::string_view text :
         absl::StrSplit(internal::ToAbsl(list), ',')) {
      ASSIGN_OR_RETURN(const uint64_t cutoff,
                       ParseNumber(internal::ToStd(text), 1000000));
      cutoffs_.push_back(static_cast<uint32_t>(cutoff));
    }
    return absl::OkStatus();
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    path_ = operands.words[0];
    json_ = json_ || json_format_;
    hot_list_ = hot_list_ || hot_rows_ != 0;
    if (all_functions_ == true && !function_.empty()) {
      console().Warn("--function is ignored: --all-functions shows them all");
      function_.clear();
    }
    ASSIGN_OR_RETURN(auto output, OpenReport(operands.words));
    Printer out(std::move(output), result_is_terminal());
    RETURN_IF_ERROR(sections_only_ ? ShowSections(out) : ShowProfile(out));
    return out.Commit();
  }

  // The table can be shown even if what it points to is damaged.
  absl::Status ShowSections(Printer& out) {
    FileInfo file;
    absl::Status status = Open(path_, &file).status();
    if (file.sections.empty() || file.format != Format::kExtendedBinary) {
      if (status.ok())
        console().Warn(
            "--show-sec-info-only is ignored: only extended binary has "
            "sections");
      return status;
    }
    if (!status.ok()) console().Warn(internal::ToStd(status.message()));
    PrintSections(out, file);
    return absl::OkStatus();
  }

  absl::Status ShowProfile(Printer& out) {
    if (json_ && (!function_.empty() || symbols_ || summary_ || hot_list_)) {
      return absl::InvalidArgumentError(
          "JSON holds all the functions and nothing else; see also slimprof "
          "info --json and top --json");
    }
    ASSIGN_OR_RETURN(const Profile profile, Open(path_));
    // Whatever can fail or warn comes before the first byte of output.
    std::optional<Summary> summary;
    std::optional<HotList> hot_list;
    if (summary_ || hot_list_) {
      ASSIGN_OR_RETURN(summary,
                       thresholds_.SummaryOf(profile, threads(), nullptr));
    }
    uint64_t totals = 0;
    if (hot_list_) {
      ASSIGN_OR_RETURN(const uint64_t threshold, thresholds_.Hot(*summary));
      hot_list.emplace(threshold, hot_rows_);
      ASSIGN_OR_RETURN(totals, SumOfTotals(profile));
    }
    if (summary_ && !cutoffs_.empty()) {
      ASSIGN_OR_RETURN(summary, profile.ComputeSummary({thresholds_.contextless,
                                                        cutoffs_, threads()}));
    }
    if (summary) {
      WarnIfSaturated(console().warn(), path_,
                      std::max(totals, summary->total_count));
    }
    RETURN_IF_ERROR(ShowFunctions(out, profile, hot_list));
    if (symbols_) {
      out.Put("======== Dump profile symbol list ========\n");
      profile.ForEachSymbol([&](std::string_view symbol) {
        out.Put(out.Shown(std::string(symbol)), "\n");
      });
    }
    if (summary_) PrintSummary(out, *summary);
    if (hot_list) hot_list->Print(out);
    return absl::OkStatus();
  }

  // What --function may mean: a context comes with or without its brackets.
  std::vector<Pattern> WantedKeys() const {
    std::vector<Pattern> keys = {Pattern::Exactly(function_)};
    if (function_.starts_with('[') && function_.ends_with(']'))
      keys.push_back(
          Pattern::Exactly(function_.substr(1, function_.size() - 2)));
    return keys;
  }

  bool IsShown(FunctionSamples function,
               const std::vector<Pattern>& keys) const {
    if (function_.empty()) return all_functions_ != false;
    return keys.front().Matches(function.name().ToString()) ||
           (function.context() &&
            std::ranges::any_of(keys,
                                [key = KeyOf(function)](const Pattern& wanted) {
                                  return wanted.Matches(key);
                                }));
  }

  absl::Status ShowFunctions(Printer& out, const Profile& profile,
                             std::optional<HotList>& hot_list) {
    const std::vector<Pattern> keys = WantedKeys();
    size_t shown = 0;
    const auto visit = [&](FunctionSamples function) {
      if (hot_list) hot_list->Add(function);
      if (!IsShown(function, keys)) return absl::OkStatus();
      if (json_) out.Put(shown == 0 ? "[\n  " : ",\n  ");
      (json_ ? PrintFunctionJson : PrintFunction)(out, function);
      ++shown;
      return out.status();
    };
    RETURN_IF_ERROR(StreamFunctions(profile, visit, threads()));
    if (json_) out.Put(shown == 0 ? "[]\n" : "\n]\n");
    if (shown != 0 || function_.empty()) return absl::OkStatus();
    return absl::NotFoundError(internal::PrintablePath(path_) +
                               ": no function " + internal::Quote(function_));
  }

  std::string path_;
  std::string function_;
  std::optional<bool> all_functions_;
  bool json_ = false;
  bool json_format_ = false;
  bool symbols_ = false;
  bool summary_ = false;
  std::vector<uint32_t> cutoffs_;
  bool hot_list_ = false;
  uint32_t hot_rows_ = 0;
  bool sections_only_ = false;
  ThresholdFlags thresholds_;
};

}  // namespace

std::unique_ptr<Command> MakeShow() { return std::make_unique<Show>(); }

}  // namespace slimprof::cli
