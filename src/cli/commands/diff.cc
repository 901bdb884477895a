#include <algorithm>
#include <array>

#include "base/errors.h"
#include "analysis/samples/changes.h"
#include "cli/commands/by_content.h"
#include "cli/commands/commands.h"
#include "cli/instr/report_commands.h"
#include "cli/samples/sample_command.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::cli {
namespace {

bool HasEntry(const Profile& profile, NameRef function) {
  const SourcePtr source = DataOf(profile).functions;
  if (source->contexts() == nullptr)
    return source->FindName(function).has_value();
  const std::optional<NameId> name = source->names().Find(function);
  return name &&
         std::ranges::any_of(
             source->contexts()->EndingIn(*name, source->names()),
             [&](ContextId id) { return source->FindContext(id).has_value(); });
}

class Diff final : public SampleCommand {
  CommandHelp Help() const override {
    return {
        "OLD NEW",
        "List the functions that got hotter or colder, appeared or vanished",
        "  slimprof diff last-week.prof today.prof\n"
        "  slimprof diff --function=NextToken last-week.prof today.prof\n"
        "  slimprof diff --inlined --markdown last-week.prof today.prof\n"};
  }

  void Define(Flags& flags) override {
    report_.Define(flags);
    flags.Add("inlined", &inlined_,
              "Compare own lines, wherever they are inlined");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    RETURN_IF_ERROR(report_.Prepare(result_is_terminal()));
    ASSIGN_OR_RETURN(const Profile before, Open(operands.words[0]));
    ASSIGN_OR_RETURN(const Profile after, Open(operands.words[1]));
    const std::array sources = {DataOf(before).functions,
                                DataOf(after).functions};
    ASSIGN_OR_RETURN(const std::vector<FoundName> chosen,
                     report_.Choose(operands.words, {{&sources[0]->names(),
                                                      &sources[1]->names()}}));
    // A function that is only ever inlined has no other share.
    inlined_ |= std::ranges::any_of(chosen, [&](const FoundName& name) {
      return !HasEntry(before, name.Ref()) && !HasEntry(after, name.Ref());
    });
    ASSIGN_OR_RETURN(ShareChanges changes,
                     ChangesBetween(before, after, inlined_, threads()));
    WarnIfSaturated(console().warn(), operands.words[0], changes.old_total);
    WarnIfSaturated(console().warn(), operands.words[1], changes.new_total);
    KeepOnly(chosen, changes);
    if (chosen.size() == 1)
      RETURN_IF_ERROR(
          AddLineChanges(before, after, chosen[0].Ref(), threads(), changes));
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    report_.Print(out, changes);
    return out.Commit();
  }

  ChangeReport report_;
  bool inlined_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeDiff() {
  return ByContent(
      {.sample = std::make_unique<Diff>(), .instr = MakeInstrDiff()});
}

}  // namespace slimprof::internal::cli
