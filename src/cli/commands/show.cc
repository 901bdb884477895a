#include <algorithm>

#include "analysis/pattern.h"
#include "base/errors.h"
#include "base/histogram.h"
#include "cli/commands/commands.h"
#include "analysis/function_filter.h"
#include "cli/print/show.h"
#include "cli/samples/sample_command.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/view.h"

namespace slimprof::internal::cli {
namespace {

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
    lists_.Define(flags);
    flags.Add("all-functions", &all_functions_,
              "With =false, print no functions");
    flags.Add("json", &json_, "Print the functions as JSON");
    flags.AddChoice("show-format=text|json", &json_format_, {false, true},
                    "The same as --json");
    flags.Add("show-prof-sym-list", &symbols_, "Print the symbol list");
    summary_.Define(flags);
    flags.Add("hot-func-list", &hot_list_, "List the hot functions");
    flags.Add("topn=N", &hot_rows_, "List the N hottest");
    flags.Add("show-sec-info-only", &sections_only_,
              "Print only the table of sections");
    thresholds_.Define(flags);
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    path_ = operands.words[0];
    RETURN_IF_ERROR(lists_.Read());
    json_ = json_ || json_format_;
    hot_list_ = hot_list_ || hot_rows_ != 0;
    if (all_functions_ == true && !function_.empty()) {
      console().Warn("--function is ignored: --all-functions shows them all");
      function_.clear();
    }
    ASSIGN_OR_RETURN(Printer out,
                     OpenReport(operands.words, result_is_terminal()));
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
    if (!status.ok()) console().Warn(status.message());
    PrintSections(out, file);
    return absl::OkStatus();
  }

  absl::Status ShowProfile(Printer& out) {
    if (json_ &&
        (!function_.empty() || symbols_ || summary_.wanted || hot_list_)) {
      return InvalidArgument(
          "JSON holds all the functions and nothing else; see also slimprof "
          "info --json and top --json");
    }
    ASSIGN_OR_RETURN(const Profile profile, Open(path_));
    // Whatever can fail or warn comes before the first byte of output.
    std::optional<Summary> summary;
    std::optional<HotList> hot_list;
    if (summary_.wanted || hot_list_) {
      ASSIGN_OR_RETURN(summary, profile.GetSummary(
                                    {thresholds_.contextless, {}, threads()}));
    }
    const SourcePtr source = DataOf(profile).functions;
    if (hot_list_) {
      ASSIGN_OR_RETURN(
          const uint64_t threshold,
          ThresholdAt(*summary, thresholds_.hot_cutoff, thresholds_.hot_count));
      ASSIGN_OR_RETURN(hot_list,
                       HotList::Of(*source, threshold, hot_rows_, threads()));
    }
    if (summary_.wanted && !summary_.cutoffs.empty()) {
      ASSIGN_OR_RETURN(
          summary, profile.ComputeSummary(
                       {thresholds_.contextless, summary_.cutoffs, threads()}));
    }
    if (summary) {
      WarnIfSaturated(
          console().warn(), path_,
          std::max(hot_list ? hot_list->total() : 0, summary->total_count));
    }
    ASSIGN_OR_RETURN(const SourcePtr shown, Select(source));
    RETURN_IF_ERROR(PrintFunctions(out, *shown, json_, threads()));
    if (symbols_) {
      out.Put("======== Dump profile symbol list ========\n");
      profile.ForEachSymbol([&](std::string_view symbol) {
        out.Put(out.Shown(std::string(symbol)), "\n");
      });
    }
    if (summary_.wanted) {
      PrintSummaryTotals(out, *summary, 0);
      PrintSummaryRows(out, *summary);
    }
    if (hot_list) hot_list->Print(out);
    return absl::OkStatus();
  }

  // --function gives a name, or a context with or without its brackets.
  absl::StatusOr<SourcePtr> Select(const SourcePtr& source) const {
    if (function_.empty() && !lists_.keep().given() && all_functions_ == false)
      return ViewSubset(source, {});
    if (function_.empty() && !lists_.given()) return source;
    const Pattern wanted = Pattern::Exactly(function_);
    const bool bracketed =
        function_.starts_with('[') && function_.ends_with(']');
    const Pattern bare =
        bracketed ? Pattern::Exactly(function_.substr(1, function_.size() - 2))
                  : wanted;
    bool exists = function_.empty();
    SourcePtr found = ViewWhere(source, [&](uint32_t function) {
      const FunctionKey key = source->key(function);
      const std::string name = source->names().ToString(key.name);
      const std::string context =
          source->contexts() != nullptr ? source->KeyToString(key) : "";
      std::optional<bool> matches;
      if (!function_.empty()) {
        matches =
            wanted.Matches(name) || (!context.empty() && bare.Matches(context));
        exists |= *matches;
      }
      return lists_.Selects(matches, context, name);
    });
    if (exists) return found;
    return absl::NotFoundError(PrintablePath(path_) + ": no function " +
                               Quote(function_));
  }

  std::string path_;
  std::string function_;
  FunctionLists lists_;
  std::optional<bool> all_functions_;
  bool json_ = false;
  bool json_format_ = false;
  bool symbols_ = false;
  DetailedSummaryFlags summary_;
  bool hot_list_ = false;
  uint32_t hot_rows_ = 0;
  bool sections_only_ = false;
  ThresholdFlags thresholds_;
};

}  // namespace

std::unique_ptr<Command> MakeSampleShow() { return std::make_unique<Show>(); }

}  // namespace slimprof::internal::cli
