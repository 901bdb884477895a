#include <algorithm>

#include "base/errors.h"
#include "analysis/samples/fit.h"
#include "analysis/samples/explain.h"
#include "cli/commands/by_content.h"
#include "cli/commands/commands.h"
#include "cli/instr/report_commands.h"
#include "analysis/explain.h"
#include "cli/samples/sample_command.h"
#include "ops/tally.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::cli {
namespace {

// Collect() tells its collectors apart by their types.
struct OwnTally : Tally {
  using Tally::Tally;
};

// Where `top` lists the function, but that equals share their rank.
FunctionFacts::Figure FigureOf(const char* key, const char* title,
                               const Tally& tally, std::optional<NameId> name,
                               bool with_copies) {
  const Tally::Sums own = name ? tally.Of(*name) : Tally::Sums();
  FunctionFacts::Figure figure{key, title,
                               with_copies ? own.both() : own.entries.value()};
  figure.share = std::min(Share(figure.count, tally.whole()), 1.0);
  size_t hotter = 0;
  for (const Tally::Sums& sums : tally.rows()) {
    const WideSum count = with_copies ? sums.both() : sums.entries.value();
    figure.ranked += count != 0 ? 1 : 0;
    hotter += count > figure.count ? 1 : 0;
  }
  if (figure.count != 0) figure.rank = hotter + 1;
  return figure;
}

class Peek final : public SampleCommand {
  CommandHelp Help() const override {
    return {"FILE NAME", "Say why one function is hot, or why it is not",
            "  slimprof peek app.prof Parser::NextToken\n"
            "  slimprof peek --binary=app app.prof NextToken\n"};
  }

  void Define(Flags& flags) override { report_.Define(flags); }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    RETURN_IF_ERROR(report_.Prepare(operands.words, result_is_terminal()));
    const std::string& path = operands.words[0];
    ASSIGN_OR_RETURN(const Profile profile, Open(path));
    const ProfileData data = DataOf(profile);
    const FunctionSource& source = *data.functions;
    ASSIGN_OR_RETURN(Printer out,
                     OpenReport(report_.binary().WithFiles({path})));
    const NameSources sources{{&source.names()},
                              data.properties.symbols.get(),
                              report_.binary().get()};
    const std::vector<FoundName> found =
        FindFunctions(operands.words[1], sources);
    if (found.empty())
      return report_.PrintAbsence(out, console(), operands.words, sources);
    if (found.size() == 1) {
      ASSIGN_OR_RETURN(FunctionFacts facts,
                       Examine(path, profile, found[0].Ref()));
      return report_.Print(out, console(), found[0], std::move(facts));
    }
    Tally totals(source, Tally::Measure::kTotal, Tally::Copies::kSampled);
    RETURN_IF_ERROR(Collect(source, {threads()}, totals));
    WarnIfSaturated(console().warn(), path, Saturate(totals.whole()));
    std::vector<RankedName> matches;
    for (const FoundName& name : found) {
      const std::optional<NameId> id = source.names().Find(name.Ref());
      const WideSum total = id ? totals.Of(*id).both() : 0;
      matches.push_back({name.text, Saturate(total),
                         std::min(Share(total, totals.whole()), 1.0)});
    }
    return report_.PrintMatches(out, console(), std::move(matches));
  }

  absl::StatusOr<FunctionFacts> Examine(const std::string& path,
                                        const Profile& profile,
                                        NameRef function) {
    const ProfileData data = DataOf(profile);
    const FunctionSource& source = *data.functions;
    Tally totals(source, Tally::Measure::kTotal, Tally::Copies::kSampled);
    OwnTally own(source, Tally::Measure::kOwnLines, Tally::Copies::kSampled);
    Surroundings surroundings(source, function);
    RETURN_IF_ERROR(Collect(source, {threads()}, totals, own, surroundings));
    WarnIfSaturated(console().warn(), path,
                    Saturate(std::max(totals.whole(), own.whole())));
    ASSIGN_OR_RETURN(const Summary summary,
                     profile.GetSummary(
                         {.contextless = report_.threshold_flags().contextless,
                          .threads = threads()}));
    const std::optional<NameId> name = source.names().Find(function);
    constexpr const char* kWithCopies = "  with inlined copies";
    FunctionFacts facts{
        .figures = {FigureOf("total", "Total", totals, name, false),
                    FigureOf("total_with_inlined", kWithCopies, totals, name,
                             true),
                    FigureOf("own", "Own lines", own, name, false),
                    FigureOf("own_with_inlined", kWithCopies, own, name, true)},
        .verdict = report_.ThresholdsOf(summary),
        .relations = surroundings.Relations(),
        .unit = profile.flags().probe_based ? OffsetUnit::kProbe
                                            : OffsetUnit::kLine,
        .lines = RowsOf(surroundings.Lines()),
        .find_stale = [this, &profile](Binary& binary, const Words& functions) {
          return FindStaleOffsets(profile, binary, functions, threads());
        }};
    if (data.properties.symbols != nullptr)
      facts.verdict.in_symbol_list =
          data.properties.symbols->Find(function).has_value();
    surroundings.Judge(facts.verdict);
    return facts;
  }

  FunctionReport report_;
};

}  // namespace

std::unique_ptr<Command> MakePeek() {
  return ByContent({.sample = std::make_unique<Peek>(),
                    .instr = MakeInstrPeek(),
                    .most_files = 1});
}

}  // namespace slimprof::internal::cli
