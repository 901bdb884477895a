#include <algorithm>

#include "base/errors.h"
#include "cli/commands/by_content.h"
#include "cli/commands/commands.h"
#include "cli/instr/report_commands.h"
#include "cli/print/ranking.h"
#include "cli/samples/sample_command.h"
#include "ops/tally.h"
#include "slimprof/inspect.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::cli {
namespace {

class Top final : public SampleCommand {
  CommandHelp Help() const override {
    return {"FILE", "List the hottest functions",
            "  slimprof top app.prof\n"
            "  slimprof top -n 50 --by=own --inlined app.prof\n"
            "  slimprof top --focus=Parser:: --ignore=^std:: app.prof\n"
            "  slimprof top --folded app.prof | flamegraph.pl > app.svg\n"};
  }

  void Define(Flags& flags) override {
    report_.Define(flags);
    flags.AddChoice("by=total|own", &rank_.own_samples, {false, true},
                    "With inlinees (default), or own lines only");
    flags.Add("inlined", &rank_.count_inlined,
              "Count a function's inlined copies too");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    RETURN_IF_ERROR(report_.Prepare(result_is_terminal()));
    const std::string& path = operands.words[0];
    ASSIGN_OR_RETURN(const Profile profile, Open(path));
    const SourcePtr source = DataOf(profile).functions;
    ASSIGN_OR_RETURN(Printer out, OpenReport(report_.binary.WithFiles({path})));
    ASSIGN_OR_RETURN(const StackFilter filter, FilterOf(source->names()));
    if (report_.folded) return PrintStacks(out, path, profile, filter);
    if (report_.rows != 0) rank_.limit = report_.rows;
    rank_.threads = threads();
    ASSIGN_OR_RETURN(const Ranking ranking, Rank(*source, rank_, filter));
    WarnIfSaturated(
        console().warn(), path,
        std::max(ranking.samples,
                 ranking.rows.empty() ? 0 : ranking.rows[0].samples));
    const auto row = [&](size_t i) -> RankedName {
      return {Spell(ranking.rows[i].name), ranking.rows[i].samples,
              ranking.shares[i]};
    };
    return report_.Print(out, console(), rank_.own_samples ? "Own" : "Total",
                         {{"by", rank_.own_samples ? "own" : "total"},
                          {"inlined", rank_.count_inlined},
                          {"samples", ranking.samples}},
                         {ranking.rows.size(), row});
  }

  std::string Spell(const Name& name) const {
    std::string scratch;
    return report_.binary.Spell(name.Ref(scratch));
  }

  absl::StatusOr<StackFilter> FilterOf(const NameTable& names) {
    ASSIGN_OR_RETURN(const auto matches, report_.Match(names, console()));
    StackFilter filter{report_.focus.empty() ? StackFilter::kKeep
                                             : StackFilter::kNothing};
    filter.by_name.resize(
        std::max(matches.focus.size(), matches.ignore.size()));
    for (const auto& [matched, effect] :
         {std::pair(&matches.focus, StackFilter::kKeep),
          {&matches.ignore, StackFilter::kDrop}}) {
      for (size_t id = 0; id < matched->size(); ++id) {
        if ((*matched)[id]) filter.by_name[id] = effect;
      }
    }
    return filter;
  }

  absl::Status PrintStacks(Printer& out, const std::string& path,
                           const Profile& profile, const StackFilter& filter) {
    // Damage and saturation are found before any output.
    ASSIGN_OR_RETURN(const Census census, TakeCensus(profile, threads()));
    WarnIfSaturated(console().warn(), path, census.samples);
    const SourcePtr source = DataOf(profile).functions;
    if (report_.binary.get() != nullptr &&
        source->names().guid_only_count() != 0)
      report_.binary.get()->ReadAll();
    RETURN_IF_ERROR(report_.binary.Finish(console()));
    std::string line;
    RETURN_IF_ERROR(VisitStacks(
        *source, filter,
        [this](const Name& name) { return report_.names.Frame(Spell(name)); },
        [&](std::span<const std::string_view> stack, uint64_t samples) {
          line.clear();
          for (const std::string_view frame : stack)
            line.append(frame).push_back(';');
          line.back() = ' ';
          out.Put(line, samples, "\n");
          return out.status();
        }));
    return out.Commit();
  }

  RankingReport report_;
  RankOptions rank_;
};

}  // namespace

std::unique_ptr<Command> MakeTop() {
  return ByContent(
      {.sample = std::make_unique<Top>(), .instr = MakeInstrTop()});
}

}  // namespace slimprof::internal::cli
