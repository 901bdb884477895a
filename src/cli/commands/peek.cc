#include <algorithm>

#include "analysis/explain.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/common_flags.h"
#include "cli/shared/report_command.h"

namespace slimprof::internal::cli {
namespace {

class Peek final : public ReportCommand {
  CommandHelp Help() const override {
    return {"FILE NAME", "Say why one function is hot, or why it is not",
            "  slimprof peek app.prof Parser::NextToken\n"
            "  slimprof peek --binary=app app.prof NextToken\n"};
  }

  void DefineForBoth(Flags& flags) override {
    DefineLimit(flags, 10, "How many rows each list has");
    flags.Add("json", &style_.json, "Print JSON");
    DefineBinary(flags);
    style_.names.Define(flags);
    DefineThresholdFlags(flags, thresholds_);
  }
  void DefineForInstr(Flags& flags) override { DefineCs(flags); }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const FileKind kind, FindKind(operands, {.files = 1}));
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    const std::string& path = operands.words[0];
    const std::string& query = operands.words[1];
    if (query.empty()) return InvalidArgument("the name is empty");
    if (result_is_terminal()) style_.names.FitTerminal();
    RETURN_IF_ERROR(OpenBinary());
    ASSIGN_OR_RETURN(const AnyProfile profile, OpenProfile(kind, path));
    WarnIfOnlyCs(path, profile);
    ASSIGN_OR_RETURN(Printer out, OpenReport(WithBinaryFiles({path})));
    const analysis::SearchScope scope{
        {&analysis::NamesOf(profile)}, analysis::SymbolsOf(profile), binary()};
    const auto found = analysis::FindFunctions(query, scope);
    if (found.empty()) return FailWithNearest(out, path, query, scope);
    RETURN_IF_ERROR(found.size() == 1
                        ? Explain(out, path, profile, found[0].Ref())
                        : ListMatches(out, path, profile, found));
    return out.Commit();
  }

  absl::Status FailWithNearest(Printer& out, const std::string& path,
                               const std::string& query,
                               const analysis::SearchScope& scope) {
    RETURN_IF_ERROR(FinishBinary());
    const Words nearest = analysis::NearestNames(query, scope);
    if (style_.json) {
      Json json = {{"matches_count", 0}, {"matches", Json::Array()}};
      Json& list = json.Set("nearest", Json::Array());
      for (const std::string& name : nearest) list.Append(NameToJson(name));
      json.Print(out);
      RETURN_IF_ERROR(out.Commit());
    }
    return NoSuchFunction(path, query, scope, nearest);
  }

  absl::Status ListMatches(Printer& out, const std::string& path,
                           AnyProfile profile,
                           std::span<const analysis::OwnedName> found) {
    const auto count = [&](const auto& kind) {
      return analysis::TotalsOf(kind, found, threads());
    };
    ASSIGN_OR_RETURN(const auto totals, analysis::Visit(profile, count));
    WarnIfSaturated(console().warn(), path, totals[0].whole);
    RETURN_IF_ERROR(FinishBinary());
    std::vector<RankedName> matches;
    matches.reserve(found.size());
    for (size_t i = 0; i < found.size(); ++i)
      matches.push_back({found[i].text, totals[i].count, totals[i].share});
    std::ranges::stable_sort(matches, std::greater(), &RankedName::count);
    PrintMatches(out, style_, analysis::FirstRows(matches, style_.limit));
    return absl::OkStatus();
  }

  absl::Status Explain(Printer& out, const std::string& path,
                       AnyProfile profile, NameRef function) {
    ASSIGN_OR_RETURN(
        const FunctionReport report,
        ExplainFunction(profile, function,
                        {style_.limit, thresholds_, binary(), threads()}));
    WarnIfSaturated(console().warn(), path,
                    std::max(report.total.whole, report.own.whole));
    if (report.versions > 1)
      console().Note("note: the profile has ", report.versions,
                     " versions of this function's code; the counters are "
                     "those of the hottest");
    RETURN_IF_ERROR(FinishBinary());
    for (const std::string& note : report.notes) console().Note("note: ", note);
    PrintFunctionReport(out, style_, report);
    return absl::OkStatus();
  }

  ThresholdOptions thresholds_;
};

}  // namespace

std::unique_ptr<Command> MakePeek() { return std::make_unique<Peek>(); }

}  // namespace slimprof::internal::cli
