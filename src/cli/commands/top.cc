#include <algorithm>

#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/reports/share_reports.h"
#include "cli/samples/sample_command.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::cli {
namespace {

class Top final : public SampleCommand {
  CommandHelp Help() const override {
    return {"FILE", "List the hottest functions",
            "  slimprof top app.prof\n"
            "  slimprof top -n 50 --by=own --inlined app.prof\n"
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
    if (report_.folded && report_.json)
      return InvalidArgument("give --folded or --json, not both");
    ASSIGN_OR_RETURN(const Profile profile, Open(operands.words[0]));
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    if (report_.folded) {
      RETURN_IF_ERROR(PrintStacks(out, operands.words[0], profile));
      return out.Commit();
    }
    if (report_.rows != 0) rank_.limit = report_.rows;
    rank_.threads = threads();
    ASSIGN_OR_RETURN(const Ranking ranking, RankFunctions(profile, rank_));
    WarnIfSaturated(
        console().warn(), operands.words[0],
        std::max(ranking.samples,
                 ranking.rows.empty() ? 0 : ranking.rows[0].samples));
    if (result_is_terminal()) report_.names.FitTerminal();
    std::vector<RankedName> rows;
    rows.reserve(ranking.rows.size());
    for (const auto& [name, samples] : ranking.rows)
      rows.push_back({name.ToString(), samples, ranking.shares[rows.size()]});
    report_.Print(out, rank_.own_samples ? "Own" : "Total",
                  {{"by", rank_.own_samples ? "own" : "total"},
                   {"inlined", rank_.count_inlined},
                   {"samples", ranking.samples}},
                  rows);
    return out.Commit();
  }

  absl::Status PrintStacks(Printer& out, const std::string& path,
                           const Profile& profile) {
    // Damage and saturation are found before any output.
    ASSIGN_OR_RETURN(const Census census, TakeCensus(profile, threads()));
    WarnIfSaturated(console().warn(), path, census.samples);
    std::string line;
    return ForEachStack(
        profile,
        [this](const Name& name) {
          return report_.names.Frame(name.ToString());
        },
        [&](std::span<const std::string_view> stack, uint64_t samples) {
          line.clear();
          for (const std::string_view frame : stack)
            line.append(frame).push_back(';');
          line.back() = ' ';
          out.Put(line, samples, "\n");
          return out.status();
        });
  }

  RankingReport report_;
  RankOptions rank_;
};

}  // namespace

std::unique_ptr<Command> MakeSampleTop() { return std::make_unique<Top>(); }

}  // namespace slimprof::internal::cli
