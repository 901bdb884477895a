#include <algorithm>
#include <array>
#include <map>

#include "base/errors.h"
#include "cli/instr/instr_command.h"
#include "cli/instr/report_commands.h"
#include "analysis/explain.h"
#include "instr/ops/overlap.h"
#include "instr/store/summary.h"

namespace slimprof::internal::cli {
namespace {

// Only indirect calls are recorded.
std::vector<FunctionFacts::Relation> CallsOf(const instr::Sum& sum,
                                             Guid function, bool cs) {
  const instr::RecordTable& table = sum.table();
  std::array<std::map<Guid, WideSum>, 2> counts;
  for (const instr::Record& record : table.records) {
    if (!instr::IsOfClass(record, sum.properties().flags, cs)) continue;
    for (const instr::Site& site : table.SitesOf(record, instr::kCallTargets)) {
      for (const auto& [target, count] : table.ValuesOf(site)) {
        if (Guid{target} == function) counts[0][record.guid] += count;
        if (record.guid == function) counts[1][Guid{target}] += count;
      }
    }
  }
  std::vector<FunctionFacts::Relation> relations = {
      {"callers", "Called indirectly by", "Calls", true},
      {"callees", "Calls indirectly", "Calls", false}};
  for (size_t i = 0; i < counts.size(); ++i) {
    for (const auto& [guid, count] : counts[i]) {
      const std::optional<NameId> name = sum.names().Find(guid);
      relations[i].functions.push_back(
          {name             ? NameAt(sum.names(), *name)
           : guid == Guid{} ? FoundName{std::string(instr::kUnknownTarget)}
                            : FoundName{Cat(static_cast<uint64_t>(guid)), guid},
           count});
    }
  }
  return relations;
}

class Peek final : public InstrCommand {
 public:
  Peek() : InstrCommand("FILE NAME") {}

 private:
  void Define(Flags& flags) override {
    report_.Define(flags);
    flags.Add("cs", &cs_, "Take the context-sensitive records");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    RETURN_IF_ERROR(report_.Prepare(operands.words, result_is_terminal()));
    const std::string& path = operands.words[0];
    ASSIGN_OR_RETURN(const auto sum, ReadSum(path));
    if (!cs_) SuggestCs(path, sum->table(), sum->properties().flags);
    ASSIGN_OR_RETURN(Printer out,
                     OpenReport(report_.binary().WithFiles({path})));
    const NameSources sources{{&sum->names()}, nullptr, report_.binary().get()};
    const std::vector<FoundName> found =
        FindFunctions(operands.words[1], sources);
    if (found.empty())
      return report_.PrintAbsence(out, console(), operands.words, sources);

    const auto counts = CountsByName(sum->table(), sum->properties().flags,
                                     sum->names().size(), cs_);
    WideSum total = 0;
    for (const std::optional<WideSum>& count : counts)
      total += count.value_or(0);
    WarnIfSaturated(console().warn(), path, Saturate(total));
    std::vector<RankedName> matches;
    WideSum count = 0;
    for (const FoundName& name : found) {
      const std::optional<NameId> id = sum->names().Find(name.Ref());
      count = id ? counts[Index(*id)].value_or(0) : 0;
      matches.push_back({name.text, Saturate(count), Share(count, total)});
    }
    if (found.size() > 1)
      return report_.PrintMatches(out, console(), std::move(matches));
    const auto above = [&counts](WideSum floor) {
      return static_cast<size_t>(std::ranges::count_if(
          counts, [floor](const auto& other) { return other > floor; }));
    };
    FunctionFacts facts = Examine(*sum, found[0].Ref().guid());
    facts.figures = {{"total", "All its counters", count, matches[0].share,
                      count == 0 ? 0 : above(count) + 1, above(0)}};
    return report_.Print(out, console(), found[0], std::move(facts));
  }

  FunctionFacts Examine(const instr::Sum& sum, Guid function) {
    const instr::RecordTable& table = sum.table();
    instr::Summariser summariser;
    size_t versions = 0;
    for (const instr::Record& record : table.records) {
      if (!instr::IsOfClass(record, sum.properties().flags, cs_)) continue;
      summariser.Add(table.CountersOf(record));
      versions += record.guid == function ? 1 : 0;
    }
    FunctionFacts facts{.verdict = report_.ThresholdsOf(summariser.Finish()),
                        .relations = CallsOf(sum, function, cs_),
                        .unit = OffsetUnit::kCounter};
    const instr::Record* const record = HottestRecord(sum, function, cs_);
    if (record == nullptr) {
      facts.verdict.reason = "the profile has no counters of it";
      return facts;
    }
    if (versions > 1)
      console().Note("note: the profile has ", versions,
                     " versions of this function's code; the counters are "
                     "those of the hottest");
    const std::span<const uint64_t> counters = table.CountersOf(*record);
    if (table.IsPseudo(*record)) {
      facts.verdict.heat = counters[0] == instr::kPseudoHot ? "hot" : "warm";
      facts.verdict.reason = "a sample profile has marked it so";
      return facts;
    }
    facts.verdict.Weigh("its largest counter", std::ranges::max(counters));
    // Other profiles count only the edges from which the entry follows.
    const uint64_t flags = sum.properties().flags;
    if ((flags & instr::kIr) == 0 ||
        (flags & (instr::kEntryFirst | instr::kEntryOnly)) != 0)
      facts.verdict.entries = counters[0];
    facts.lines = {counters.size(), [counters](size_t i) {
                     return FunctionFacts::Line{{static_cast<uint32_t>(i)},
                                                counters[i]};
                   }};
    return facts;
  }

  FunctionReport report_;
  bool cs_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInstrPeek() { return std::make_unique<Peek>(); }

}  // namespace slimprof::internal::cli
