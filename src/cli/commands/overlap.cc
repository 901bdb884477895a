#include "cli/print/overlap.h"

#include <algorithm>

#include "analysis/search/pattern.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/common_flags.h"
#include "cli/shared/profile_command.h"

namespace slimprof::internal::cli {
namespace {

class OverlapCommand final : public ProfileCommand {
  CommandHelp Help() const override {
    return {
        "BASE TEST", "Measure how alike two profiles are",
        "  slimprof overlap old.prof new.prof\n"
        "  slimprof overlap --similarity-cutoff=800000 old.prof new.prof\n"};
  }

  void DefineForBoth(Flags& flags) override {
    flags.Add("function=TEXT", &function_,
              "List common functions whose name holds TEXT");
    DefineFunctionLists(flags, lists_);
    flags.Add("value-cutoff=N", &value_cutoff_,
              "List those with a count of N or more in TEST");
  }
  void DefineForSamples(Flags& flags) override {
    flags.Add("similarity-cutoff=N", &similarity_cutoff_,
              "List those under N millionths alike");
    DefineThresholdFlags(flags, thresholds_);
  }
  void DefineForInstr(Flags& flags) override { DefineCs(flags); }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const FileKind kind, FindKind(operands));
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    RETURN_IF_ERROR(lists_.Read());
    return kind == FileKind::kSample ? CompareSamples(operands.words)
                                     : CompareInstr(operands.words);
  }

  bool IsListed(const FunctionOverlap& function, const Pattern& named) const {
    const std::string_view name = FunctionOfContext(function.name);
    if (!function.in_test || lists_.Drops(function.name, name)) return false;
    if (function.test_max_count >= value_cutoff_) return true;
    return function.in_base &&
           (function.samples.similarity <
                static_cast<double>(similarity_cutoff_) / 1e6 ||
            (!function_.empty() && named.Matches(function.name)) ||
            lists_.Keeps(function.name, name));
  }

  absl::Status CompareSamples(const Words& paths) {
    ASSIGN_OR_RETURN(const Profile base, Open(paths[0]));
    ASSIGN_OR_RETURN(const Profile test, Open(paths[1]));
    const Pattern named = Pattern::Containing(function_);
    std::vector<FunctionOverlap> rows;
    const auto list = [&](const FunctionOverlap& function) {
      if (IsListed(function, named)) rows.push_back(function);
    };
    const CompareOptions options{.hot_cutoff = thresholds_.hot_cutoff,
                                 .hot_count = thresholds_.hot_count,
                                 .contextless_summary = thresholds_.contextless,
                                 .visit = list,
                                 .threads = threads(),
                                 .progress = console().progress()};
    ASSIGN_OR_RETURN(const Overlap overlap,
                     CompareProfiles(base, test, options));
    WarnIfSaturated(console().warn(), paths[0], overlap.samples.base);
    WarnIfSaturated(console().warn(), paths[1], overlap.samples.test);
    if (!function_.empty() && rows.empty() && HasGuidNames(base) &&
        HasGuidNames(test)) {
      console().Warn(
          "--function finds no common function; with MD5 names it takes a "
          "whole name");
    }
    ASSIGN_OR_RETURN(Printer out, OpenReport(paths, result_is_terminal()));
    PrintSampleOverlap(out, paths, overlap, std::move(rows));
    return out.Commit();
  }

  absl::Status CompareInstr(const Words& paths) {
    ASSIGN_OR_RETURN(const auto base, ReadSum(paths[0]));
    instr::UnmergedFile test;
    RETURN_IF_ERROR(ReadFile(paths[1], test));
    ASSIGN_OR_RETURN(Printer out, OpenReport(paths, result_is_terminal()));
    const instr::InstrOverlap whole = instr::MeasureOverlap(
        *base,
        {test.names.names(), test.file.table, test.file.properties.flags}, cs(),
        [&](const instr::Record& record, const instr::InstrOverlap& one) {
          const std::string name(test.names.NameOf(record));
          if (lists_.Drops(name)) return;
          if (std::ranges::max(test.file.table.CountersOf(record)) <
                  value_cutoff_ &&
              !lists_.Keeps(name) &&
              (function_.empty() || name.find(function_) == std::string::npos))
            return;
          PrintRecordOverlap(out, name, record.hash, one);
        });
    PrintInstrOverlap(out, paths, whole);
    return out.Commit();
  }

  std::string function_;
  FunctionLists lists_;
  uint64_t similarity_cutoff_ = 0;
  uint64_t value_cutoff_ = UINT64_MAX;
  ThresholdOptions thresholds_;
};

}  // namespace

std::unique_ptr<Command> MakeOverlap() {
  return std::make_unique<OverlapCommand>();
}

}  // namespace slimprof::internal::cli
