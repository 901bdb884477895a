#include "analysis/kinds.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/report_command.h"

namespace slimprof::internal::cli {
namespace {

class Diff final : public ReportCommand {
  CommandHelp Help() const override {
    return {
        "OLD NEW",
        "List the functions that got hotter or colder, appeared or vanished",
        "  slimprof diff last-week.prof today.prof\n"
        "  slimprof diff --function=NextToken last-week.prof today.prof\n"
        "  slimprof diff --inlined --markdown last-week.prof today.prof\n"};
  }

  void DefineForBoth(Flags& flags) override {
    DefineLimit(flags, 10, "How many of each kind to list");
    flags.Add("function=NAME", &query_, "Only this function, and its lines");
    flags.Add("json", &style_.json, "Print JSON");
    flags.Add("markdown", &style_.markdown,
              "Print Markdown, for a review comment");
    style_.names.Define(flags);
  }
  void DefineForSamples(Flags& flags) override {
    flags.Add("inlined", &own_lines_,
              "Compare own lines, wherever they are inlined");
  }
  void DefineForInstr(Flags& flags) override { DefineCs(flags); }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const FileKind kind, FindKind(operands));
    const Words& paths = operands.words;
    RETURN_IF_ERROR(ExpectOperands(paths, 2));
    if (style_.json && style_.markdown)
      return InvalidArgument("give --markdown or --json, not both");
    if (query_ == "") return InvalidArgument("--function: the name is empty");
    if (style_.markdown) {
      style_.names.PreferShortNames();
    } else if (result_is_terminal()) {
      style_.names.FitTerminal();
    }
    ASSIGN_OR_RETURN(const AnyProfile before, OpenProfile(kind, paths[0]));
    ASSIGN_OR_RETURN(const AnyProfile after, OpenProfile(kind, paths[1]));
    WarnIfOnlyCs(paths[1], after);

    const analysis::SearchScope scope{
        {&analysis::NamesOf(before), &analysis::NamesOf(after)}};
    std::vector<analysis::OwnedName> found;
    if (query_) found = analysis::FindFunctions(*query_, scope);
    if (query_ && found.empty())
      return NoSuchFunction(Cat(paths[0], " and ", paths[1]), *query_, scope,
                            analysis::NearestNames(*query_, scope));
    ChangeOptions options{.own_lines = own_lines_,
                          .line_limit = style_.limit,
                          .threads = threads()};
    for (const analysis::OwnedName& name : found)
      options.functions.push_back(name.Ref());
    ASSIGN_OR_RETURN(const Changes changes,
                     FindChanges(before, after, options));
    WarnIfSaturated(console().warn(), paths[0], changes.old_total);
    WarnIfSaturated(console().warn(), paths[1], changes.new_total);
    ASSIGN_OR_RETURN(Printer out, OpenReport(paths));
    PrintChanges(out, style_, changes, query_.has_value());
    return out.Commit();
  }

  std::optional<std::string> query_;
  bool own_lines_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeDiff() { return std::make_unique<Diff>(); }

}  // namespace slimprof::internal::cli
