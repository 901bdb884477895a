#include <tuple>

#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/reports/share_reports.h"
#include "cli/samples/sample_command.h"
#include "slimprof/compare.h"

namespace slimprof::internal::cli {
namespace {

ShareChanges ChangesOf(const ProfileDiff& diff) {
  const Overlap& overlap = diff.overlap;
  ShareChanges changes{.similarity = overlap.samples.similarity,
                       .old_functions = overlap.functions.base,
                       .new_functions = overlap.functions.test,
                       .old_total = overlap.samples.base,
                       .new_total = overlap.samples.test};
  for (const auto& [key, title, functions] :
       {std::tuple("hotter", "Hotter", &diff.hotter),
        {"colder", "Colder", &diff.colder},
        {"appeared", "Appeared", &diff.appeared},
        {"vanished", "Vanished", &diff.vanished}}) {
    changes.groups.push_back({key, title});
    for (const FunctionOverlap& function : *functions) {
      changes.groups.back().functions.push_back(
          {function.name, function.samples.base, function.samples.test,
           function.base_share, function.test_share});
    }
  }
  return changes;
}

class Diff final : public SampleCommand {
  CommandHelp Help() const override {
    return {
        "OLD NEW",
        "List the functions that got hotter or colder, appeared or vanished",
        "  slimprof diff last-week.prof today.prof\n"
        "  slimprof diff --json -n 0 last-week.prof today.prof\n"};
  }

  void Define(Flags& flags) override { report_.Define(flags); }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    ASSIGN_OR_RETURN(const Profile before, Open(operands.words[0]));
    ASSIGN_OR_RETURN(const Profile after, Open(operands.words[1]));
    ASSIGN_OR_RETURN(const ProfileDiff diff,
                     DiffProfiles(before, after, threads()));
    WarnIfSaturated(console().warn(), operands.words[0],
                    diff.overlap.samples.base);
    WarnIfSaturated(console().warn(), operands.words[1],
                    diff.overlap.samples.test);
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    if (result_is_terminal()) report_.names.FitTerminal();
    report_.Print(out, ChangesOf(diff));
    return out.Commit();
  }

  ChangeReport report_;
};

}  // namespace

std::unique_ptr<Command> MakeSampleDiff() { return std::make_unique<Diff>(); }

}  // namespace slimprof::internal::cli
