#include <algorithm>

#include "base/errors.h"
#include "cli/instr/instr_command.h"
#include "cli/instr/report_commands.h"
#include "cli/print/ranking.h"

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
    RETURN_IF_ERROR(report_.Prepare(result_is_terminal()));
    instr::LoneFile lone;
    RETURN_IF_ERROR(ReadFile(operands.words[0], lone));
    if (!cs_)
      SuggestCs(operands.words[0], lone.file.table, lone.file.properties.flags);
    const NamePool& names = lone.names.names();
    const auto counts = CountsByName(
        lone.file.table, lone.file.properties.flags, names.size(), cs_);
    ASSIGN_OR_RETURN(const auto matches, report_.Match(names, console()));
    WideSum total = 0;
    std::vector<NameId> ran;
    for (size_t id = 0; id < counts.size(); ++id) {
      total += counts[id].value_or(0);
      if (counts[id] > 0 && (matches.focus.empty() || matches.focus[id]) &&
          (matches.ignore.empty() || !matches.ignore[id]))
        ran.push_back(ToNameId(id));
    }
    names.Sort(ran);
    std::ranges::stable_sort(ran, std::greater(),
                             [&](NameId id) { return *counts[Index(id)]; });
    if (report_.rows != 0 && !report_.folded)
      ran.resize(std::min(ran.size(), report_.rows));
    const auto row = [&](size_t i) -> RankedName {
      const WideSum count = *counts[Index(ran[i])];
      return {names.ToString(ran[i]), Saturate(count), Share(count, total)};
    };
    WarnIfSaturated(console().warn(), operands.words[0], Saturate(total));
    ASSIGN_OR_RETURN(Printer out,
                     OpenReport(report_.binary.WithFiles(operands.words)));
    if (report_.folded) {
      for (size_t i = 0; i < ran.size(); ++i) {
        const RankedName stack = row(i);
        out.Put(report_.names.Frame(stack.name), " ", stack.count, "\n");
      }
      return out.Commit();
    }
    return report_.Print(
        out, console(), "Count",
        {{"by", "total"}, {"inlined", false}, {"samples", Saturate(total)}},
        {ran.size(), row});
  }

  RankingReport report_;
  bool cs_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInstrTop() { return std::make_unique<Top>(); }

}  // namespace slimprof::internal::cli
