#include <algorithm>

#include "base/errors.h"
#include "cli/instr/commands.h"
#include "cli/instr/instr_command.h"
#include "cli/reports/share_reports.h"

namespace slimprof::internal::cli {
namespace {

class Top final : public InstrCommand {
 public:
  Top() : InstrCommand("FILE") {}

 private:
  void Define(Flags& flags) override {
    report_.Define(flags);
    flags.Add("cs", &cs_, "Take the context-sensitive records");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    if (report_.folded && report_.json)
      return InvalidArgument("give --folded or --json, not both");
    instr::LoneFile lone;
    RETURN_IF_ERROR(ReadFile(operands.words[0], lone));
    if (!cs_)
      SuggestCs(operands.words[0], lone.file.table, lone.file.properties.flags);
    const NamePool& names = lone.names.names();
    const auto counts = CountsByName(
        lone.file.table, lone.file.properties.flags, names.size(), cs_);
    WideSum total = 0;
    std::vector<NameId> ran;
    for (size_t id = 0; id < counts.size(); ++id) {
      total += counts[id].value_or(0);
      if (counts[id] > 0) ran.push_back(ToNameId(id));
    }
    names.Sort(ran);
    std::ranges::stable_sort(ran, std::greater(),
                             [&](NameId id) { return *counts[Index(id)]; });
    if (report_.rows != 0 && !report_.folded)
      ran.resize(std::min(ran.size(), report_.rows));
    std::vector<RankedName> rows;
    for (const NameId id : ran) {
      const WideSum count = *counts[Index(id)];
      rows.push_back(
          {names.ToString(id), Saturate(count), Share(count, total)});
    }
    WarnIfSaturated(console().warn(), operands.words[0], Saturate(total));
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    if (report_.folded) {
      for (const RankedName& row : rows)
        out.Put(report_.names.Frame(row.name), " ", row.count, "\n");
      return out.Commit();
    }
    if (result_is_terminal()) report_.names.FitTerminal();
    report_.Print(
        out, "Count",
        {{"by", "total"}, {"inlined", false}, {"samples", Saturate(total)}},
        rows);
    return out.Commit();
  }

  RankingReport report_;
  bool cs_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInstrTop() { return std::make_unique<Top>(); }

}  // namespace slimprof::internal::cli
