#include "cli/print/show.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "base/histogram.h"
#include "cli/commands/commands.h"
#include "cli/shared/common_flags.h"
#include "cli/shared/profile_command.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/view.h"

namespace slimprof::internal::cli {
namespace {

class Show final : public ProfileCommand {
  CommandHelp Help() const override {
    return {"FILE", "Print the functions, summary or sections of a profile",
            "  slimprof show --function=main app.prof\n"
            "  slimprof show --all-functions=false --topn=20 app.prof\n"
            "  slimprof show --json app.prof -o app.json\n"};
  }

  void DefineForBoth(Flags& flags) override {
    DefineFunctionLists(flags, show_.lists);
    flags.Add("detailed-summary", &show_.detailed_summary, "Print the summary");
    flags.Add(
        "detailed-summary-cutoffs=N,...",
        [this](std::string_view list) {
          for (const absl::string_view text :
               absl::StrSplit(ToAbsl(list), ',')) {
            ASSIGN_OR_RETURN(const uint64_t cutoff,
                             ParseNumber(ToStd(text), kCutoffScale));
            show_.cutoffs.push_back(static_cast<uint32_t>(cutoff));
          }
          return absl::OkStatus();
        },
        "Its rows, in millionths");
    flags.Add("hot-func-list", &show_.hot_list, "List the hot functions");
    flags.Add("topn=N", &show_.top, "List the N hottest");
    DefineThresholdFlags(flags, show_.thresholds);
  }

  void DefineForSamples(Flags& flags) override {
    flags.Add("function=NAME", &show_.function,
              "Print only this function or context");
    flags.Add("all-functions", &show_.all_functions,
              "With =false, print no functions");
    flags.Add("json", &json_, "Print the functions as JSON");
    flags.AddChoice("show-format=text|json", &json_format_, {false, true},
                    "The same as --json");
    flags.Add("show-prof-sym-list", &symbols_, "Print the symbol list");
    flags.Add("show-sec-info-only", &sections_only_,
              "Print only the table of sections");
  }

  void DefineForInstr(Flags& flags) override {
    flags.Add("function=TEXT", &show_.function,
              "Print the functions whose name holds TEXT");
    flags.Add("all-functions", &show_.all_functions, "Print every function");
    flags.Add("counts", &show_.counts, "With their counters");
    flags.Add("ic-targets", &show_.values[instr::kCallTargets],
              "With their call targets");
    flags.Add("memop-sizes", &show_.values[instr::kMemorySizes],
              "With the sizes that they copy");
    flags.Add("show-vtables", &show_.values[instr::kVtables],
              "With their vtables");
    flags.Add("text", &show_.text, "Print only them, in the text format");
    flags.Add("showcs", &show_.cs, "Take the context-sensitive records");
    flags.Add("covered", &show_.covered, "List only the names that ran");
    flags.Add("value-cutoff=N", &show_.value_cutoff,
              "Leave out functions with no count of N");
    flags.Add("list-below-cutoff", &show_.list_below_cutoff, "List only those");
    flags.Add("binary-ids", &show_.binary_ids, "Print the programs' build ids");
    flags.Add("profile-version", &show_.version, "Print the format's version");
    flags.Add("temporal-profile-traces", &show_.traces, "Print the traces");
    flags.Add("json", &json_);
    flags.AddChoice("show-format=text|json", &json_format_, {false, true});
    flags.Add("profiled-binary=X", &memprof_program_);
  }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const FileKind kind, FindKind(operands));
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    path_ = operands.words[0];
    RETURN_IF_ERROR(show_.lists.Read());
    json_ = json_ || json_format_;
    return kind == FileKind::kSample ? ShowSamples() : ShowInstr();
  }

  absl::Status ShowInstr() {
    if (json_) {
      return InvalidArgument(
          "JSON output is not supported for instr profiles; see slimprof info "
          "--json and top --json");
    }
    if (!memprof_program_.empty()) return MemProfProgramError();
    if (show_.all_functions == true && !show_.function.empty())
      console().Warn("-function argument ignored: showing all functions");
    instr::UnmergedFile file;
    RETURN_IF_ERROR(ReadFile(path_, file));
    ASSIGN_OR_RETURN(Printer out, OpenReport({path_}, result_is_terminal()));
    RETURN_IF_ERROR(PrintInstrFile(out, file, show_, console().warn()));
    return out.Commit();
  }

  absl::Status ShowSamples() {
    show_.hot_list = show_.hot_list || show_.top != 0;
    if (show_.all_functions == true && !show_.function.empty()) {
      console().Warn("--function is ignored: --all-functions shows them all");
      show_.function.clear();
    }
    ASSIGN_OR_RETURN(Printer out, OpenReport({path_}, result_is_terminal()));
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
    if (json_ && (!show_.function.empty() || symbols_ ||
                  show_.detailed_summary || show_.hot_list)) {
      return InvalidArgument(
          "JSON holds all the functions and nothing else; see also slimprof "
          "info --json and top --json");
    }
    ASSIGN_OR_RETURN(const Profile profile, Open(path_));
    // Whatever can fail or warn comes before the first byte of output.
    std::optional<Summary> summary;
    std::optional<HotList> hot_list;
    if (show_.detailed_summary || show_.hot_list) {
      ASSIGN_OR_RETURN(
          summary,
          profile.GetSummary({show_.thresholds.contextless, {}, threads()}));
    }
    const SourcePtr source = DataOf(profile).functions;
    if (show_.hot_list) {
      ASSIGN_OR_RETURN(const uint64_t threshold,
                       ThresholdAt(*summary, show_.thresholds.hot_cutoff,
                                   show_.thresholds.hot_count));
      ASSIGN_OR_RETURN(
          hot_list, ListHotFunctions(*source, threshold, show_.top, threads()));
    }
    if (show_.detailed_summary && !show_.cutoffs.empty()) {
      ASSIGN_OR_RETURN(summary,
                       profile.ComputeSummary({show_.thresholds.contextless,
                                               show_.cutoffs, threads()}));
    }
    if (summary) {
      WarnIfSaturated(console().warn(), path_,
                      std::max(hot_list ? Saturate(hot_list->total) : 0,
                               summary->total_count));
    }
    ASSIGN_OR_RETURN(const SourcePtr shown, Select(source));
    RETURN_IF_ERROR(PrintFunctions(out, *shown, json_, threads()));
    if (symbols_) {
      out.Put("======== Dump profile symbol list ========\n");
      profile.ForEachSymbol([&](std::string_view symbol) {
        out.Put(out.Shown(std::string(symbol)), "\n");
      });
    }
    if (show_.detailed_summary) {
      PrintSummaryTotals(out, *summary, 0);
      PrintSummaryRows(out, *summary);
    }
    if (hot_list) PrintHotList(out, *hot_list);
    return absl::OkStatus();
  }

  absl::StatusOr<SourcePtr> Select(const SourcePtr& source) const {
    if (show_.function.empty() && !show_.lists.keep.given() &&
        show_.all_functions == false)
      return ViewSubset(source, {});
    SourcePtr found = ViewSelected(source, show_.function, show_.lists);
    if (found != nullptr) return found;
    return absl::NotFoundError(PrintablePath(path_) + ": no function " +
                               Quote(show_.function));
  }

  std::string path_;
  ShowOptions show_;
  bool json_ = false;
  bool json_format_ = false;
  bool symbols_ = false;
  bool sections_only_ = false;
  std::string memprof_program_;  // It is refused.
};

}  // namespace

std::unique_ptr<Command> MakeShow() { return std::make_unique<Show>(); }

}  // namespace slimprof::internal::cli
