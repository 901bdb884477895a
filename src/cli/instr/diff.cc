#include "base/errors.h"
#include "analysis/instr/changes.h"
#include "cli/instr/instr_command.h"
#include "cli/instr/report_commands.h"

namespace slimprof::internal::cli {
namespace {

class Diff final : public InstrCommand {
 public:
  Diff() : InstrCommand("OLD NEW") {}

 private:
  void Define(Flags& flags) override {
    report_.Define(flags);
    flags.Add("cs", &cs_, "Take the context-sensitive records");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    RETURN_IF_ERROR(report_.Prepare(result_is_terminal()));
    ASSIGN_OR_RETURN(const auto before, ReadSum(operands.words[0]));
    ASSIGN_OR_RETURN(const auto after, ReadSum(operands.words[1]));
    if (!cs_)
      SuggestCs(operands.words[1], after->table(), after->properties().flags);
    ShareChanges changes = ChangesBetween(*before, *after, cs_);
    ASSIGN_OR_RETURN(
        const std::vector<FoundName> chosen,
        report_.Choose(operands.words, {{&before->names(), &after->names()}}));
    KeepOnly(chosen, changes);
    if (chosen.size() == 1)
      AddCounterChanges(*before, *after, cs_, chosen[0].Ref().guid(), changes);
    WarnIfSaturated(console().warn(), operands.words[0], changes.old_total);
    WarnIfSaturated(console().warn(), operands.words[1], changes.new_total);
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));

    report_.Print(out, changes);
    return out.Commit();
  }

  ChangeReport report_;
  bool cs_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInstrDiff() { return std::make_unique<Diff>(); }

}  // namespace slimprof::internal::cli
