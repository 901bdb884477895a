#include "instr/ops/overlap.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "analysis/function_filter.h"
#include "cli/instr/commands.h"
#include "cli/instr/instr_command.h"

namespace slimprof::internal::cli {
namespace {

void PrintOverlap(Printer& out, const char* entries,
                  const instr::InstrOverlap& overlap) {
  const bool mismatched = overlap.mismatched.entries != 0;
  const bool test_only = overlap.test_only.entries != 0;
  out.Put("  # of ", entries, " overlap: ", overlap.common.entries, "\n");
  if (mismatched)
    out.Put("  # of ", entries, " mismatch: ", overlap.mismatched.entries,
            "\n");
  if (test_only) {
    out.Put("  # of ", entries,
            " only in test_profile: ", overlap.test_only.entries, "\n");
  }
  for (size_t i = 0;
       const char* kind : {"Edge", "IndirectCall", "MemOP", "VTable"}) {
    const size_t figure = i++;
    const auto percent = [figure](const instr::Tally& tally) {
      return Percent(tally.figures[figure], 3) + "\n";
    };
    const double base = overlap.base_sums[figure];
    const double test = overlap.test_sums[figure];
    if (base < 1 && test < 1) continue;
    out.Put("  ", kind, " profile overlap: ", percent(overlap.common));
    if (mismatched) {
      out.Put("  Mismatched count percentage (", kind,
              "): ", percent(overlap.mismatched));
    }
    if (test_only) {
      out.Put("  Percentage of ", kind,
              " profile only in test_profile: ", percent(overlap.test_only));
    }
    out.Put(
        absl::StrFormat("  %s profile base count sum: %.0f\n  %s profile test "
                        "count sum: %.0f\n",
                        kind, base, kind, test));
  }
}

class Overlap final : public InstrCommand {
 public:
  Overlap() : InstrCommand("BASE TEST") {}

 private:
  void Define(Flags& flags) override {
    flags.Add("function=TEXT", &function_,
              "List common functions whose name holds TEXT");
    lists_.Define(flags);
    flags.Add("value-cutoff=N", &cutoff_,
              "List those with a count of N or more in TEST");
    flags.Add("cs", &cs_, "Take the context-sensitive records");
  }

  absl::Status Run(const Operands& operands) override {
    const Words& paths = operands.words;
    RETURN_IF_ERROR(ExpectOperands(paths, 2));
    RETURN_IF_ERROR(lists_.Read());
    ASSIGN_OR_RETURN(const auto base, ReadSum(paths[0]));
    instr::LoneFile test;
    RETURN_IF_ERROR(ReadFile(paths[1], test));
    ASSIGN_OR_RETURN(Printer out, OpenReport(paths, result_is_terminal()));
    const instr::InstrOverlap whole = instr::MeasureOverlap(
        *base,
        {test.names.names(), test.file.table, test.file.properties.flags}, cs_,
        [&](const instr::Record& record, const instr::InstrOverlap& one) {
          const std::string name(test.names.NameOf(record));
          if (lists_.Drops(name)) return;
          if (std::ranges::max(test.file.table.CountersOf(record)) < cutoff_ &&
              !lists_.Keeps(name) &&
              (function_.empty() || name.find(function_) == std::string::npos))
            return;
          out.Put("Function level:\n  Function: ", out.Shown(name),
                  " (Hash=", record.hash, ")\n");
          PrintOverlap(out, "edge counters", one);
        });
    if (whole.base_sums[0] < 1 || whole.test_sums[0] < 1) {
      out.Put("Sum of edge counts for profile ",
              PrintablePath(paths[whole.base_sums[0] < 1 ? 0 : 1]), " is 0.\n");
      return out.Commit();
    }
    out.Put("Profile overlap information for base_profile: ",
            PrintablePath(paths[0]),
            " and test_profile: ", PrintablePath(paths[1]),
            "\nProgram level:\n");
    PrintOverlap(out, "functions", whole);
    return out.Commit();
  }

  std::string function_;
  FunctionLists lists_;
  uint64_t cutoff_ = kMaxCount;
  bool cs_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInstrOverlap() {
  return std::make_unique<Overlap>();
}

}  // namespace slimprof::internal::cli
