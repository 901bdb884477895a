#include "cli/print/overlap.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"

namespace slimprof::internal::cli {
namespace {

void PrintOverlapTitle(Printer& out, const Words& paths) {
  out.Put(
      "Profile overlap information for base_profile: ", PrintablePath(paths[0]),
      " and test_profile: ", PrintablePath(paths[1]), "\nProgram level:\n");
}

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

void PrintProgram(Printer& out, const Overlap& overlap) {
  const SampleOverlap& samples = overlap.samples;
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

void PrintFunctionOverlaps(Printer& out, std::vector<FunctionOverlap> rows) {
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

void PrintFigures(Printer& out, const char* entries,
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
    const auto percent = [figure](const instr::OverlapShares& tally) {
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

}  // namespace

void PrintSampleOverlap(Printer& out, const Words& paths,
                        const Overlap& overlap,
                        std::vector<FunctionOverlap> functions) {
  for (const auto& [path, samples] : {std::pair(paths[0], overlap.samples.base),
                                      {paths[1], overlap.samples.test}}) {
    if (samples == 0)
      out.Put("Sum of sample counts for profile ", PrintablePath(path),
              " is 0.\n");
  }
  if (overlap.samples.base == 0 || overlap.samples.test == 0) return;
  PrintOverlapTitle(out, paths);
  PrintProgram(out, overlap);
  PrintFunctionOverlaps(out, std::move(functions));
}

void PrintRecordOverlap(Printer& out, const std::string& name, uint64_t hash,
                        const instr::InstrOverlap& overlap) {
  out.Put("Function level:\n  Function: ", out.Shown(name), " (Hash=", hash,
          ")\n");
  PrintFigures(out, "edge counters", overlap);
}

void PrintInstrOverlap(Printer& out, const Words& paths,
                       const instr::InstrOverlap& overlap) {
  if (overlap.base_sums[0] < 1 || overlap.test_sums[0] < 1) {
    return out.Put("Sum of edge counts for profile ",
                   PrintablePath(paths[overlap.base_sums[0] < 1 ? 0 : 1]),
                   " is 0.\n");
  }
  PrintOverlapTitle(out, paths);
  PrintFigures(out, "functions", overlap);
}

}  // namespace slimprof::internal::cli
