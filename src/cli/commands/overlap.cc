#include <algorithm>

#include "analysis/pattern.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "analysis/function_filter.h"
#include "cli/samples/sample_command.h"
#include "slimprof/compare.h"

namespace slimprof::internal::cli {
namespace {

void PrintSet(Printer& out, const char* title, const char* things,
              const SetOverlap& set) {
  out.Put("  ", title, " overlap: ", Percent(Share(set.both, set.either), 3),
          "\n");
  out.Put("    overlap ", things, ": ", set.both, "\n");
  out.Put("    ", things, " unique in base profile: ", set.base - set.both,
          "\n");
  out.Put("    ", things, " unique in test profile: ", set.test - set.both,
          "\n");
}

void PrintProgram(Printer& out, const Words& paths, const Overlap& overlap) {
  const SampleOverlap& samples = overlap.samples;
  out.Put(
      "Profile overlap information for base_profile: ", PrintablePath(paths[0]),
      " and test_profile: ", PrintablePath(paths[1]), "\nProgram level:\n");
  out.Put("  Whole program profile similarity: ",
          Percent(samples.similarity, 3), "\n");
  out.Put("  Whole program sample overlap: ", Percent(samples.both_share, 3),
          "\n");
  out.Put("    percentage of samples unique in base profile: ",
          Percent(samples.base_only_share, 3), "\n");
  out.Put("    percentage of samples unique in test profile: ",
          Percent(samples.test_only_share, 3), "\n");
  out.Put("    total samples in base profile: ", samples.base, "\n");
  out.Put("    total samples in test profile: ", samples.test, "\n");
  PrintSet(out, "Function", "functions", overlap.functions);
  PrintSet(out, "Hot-function", "hot functions", overlap.hot_functions);
  PrintSet(out, "Hot-block", "hot blocks", overlap.hot_blocks);
}

void PrintDetails(Printer& out, std::vector<FunctionOverlap> rows) {
  if (rows.empty()) return;
  std::ranges::stable_sort(rows, std::greater(), &FunctionOverlap::base_share);
  out.Put("Function-level details:\n");
  out.PutRow({{0, "Base weight"},
              {15, "Test weight"},
              {30, "Similarity"},
              {43, "Overlap"},
              {53, "Base unique"},
              {67, "Test unique"},
              {81, "Base samples"},
              {96, "Test samples"},
              {111, "Function name"}});
  for (const FunctionOverlap& row : rows) {
    const SampleOverlap& samples = row.samples;
    out.PutRow({{0, Percent(row.base_share)},
                {15, Percent(row.test_share)},
                {30, Percent(samples.similarity)},
                {43, Percent(samples.both_share)},
                {53, Percent(samples.base_only_share)},
                {67, Percent(samples.test_only_share)},
                {81, Cat(samples.base)},
                {96, Cat(samples.test)},
                {111, out.Shown(row.name)}});
  }
}

class OverlapCommand final : public SampleCommand {
  CommandHelp Help() const override {
    return {
        "BASE TEST", "Measure how alike two profiles are",
        "  slimprof overlap old.prof new.prof\n"
        "  slimprof overlap --similarity-cutoff=800000 old.prof new.prof\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("function=TEXT", &function_,
              "List common functions whose name holds TEXT");
    lists_.Define(flags);
    flags.Add("similarity-cutoff=N", &similarity_cutoff_,
              "List those under N millionths alike");
    flags.Add("value-cutoff=N", &value_cutoff_,
              "List those with a count of N or more in TEST");
    thresholds_.Define(flags);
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

  absl::Status Run(const Operands& operands) override {
    const Words& paths = operands.words;
    RETURN_IF_ERROR(ExpectOperands(paths, 2));
    RETURN_IF_ERROR(lists_.Read());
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
    for (const auto& [path, samples] :
         {std::pair(paths[0], overlap.samples.base),
          {paths[1], overlap.samples.test}}) {
      if (samples == 0)
        out.Put("Sum of sample counts for profile ", PrintablePath(path),
                " is 0.\n");
    }
    if (overlap.samples.base != 0 && overlap.samples.test != 0) {
      PrintProgram(out, paths, overlap);
      PrintDetails(out, std::move(rows));
    }
    return out.Commit();
  }

  std::string function_;
  FunctionLists lists_;
  uint64_t similarity_cutoff_ = 0;
  uint64_t value_cutoff_ = UINT64_MAX;
  ThresholdFlags thresholds_;
};

}  // namespace

std::unique_ptr<Command> MakeSampleOverlap() {
  return std::make_unique<OverlapCommand>();
}

}  // namespace slimprof::internal::cli
