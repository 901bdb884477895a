#include "cli/samples/summary_printers.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/samples/function_printers.h"

namespace slimprof::cli {
namespace {

uint64_t MaxCount(FunctionSamples node) {
  uint64_t max = 0;
  node.ForEachRecord(
      [&](LineLocation, uint64_t count) { max = std::max(max, count); });
  node.ForEachInlinee([&](LineLocation, FunctionSamples inlinee) {
    max = std::max(max, MaxCount(inlinee));
  });
  return max;
}

}  // namespace

void PrintSummary(Printer& out, const Summary& summary) {
  out.Put("Total functions: ", summary.num_functions,
          "\nMaximum function count: ", summary.max_function_count,
          "\nMaximum internal block count: 0\nTotal number of blocks: ",
          summary.num_counts, "\nTotal count: ", summary.total_count,
          "\nDetailed summary:\n");
  for (const Summary::Row& row : summary.rows) {
    // In single precision, as LLVM rounds.
    const float blocks = summary.num_counts == 0
                             ? 0
                             : 100 * static_cast<float>(row.num_counts) /
                                   static_cast<float>(summary.num_counts);
    out.Put(absl::StrFormat(
        "%d blocks (%.2f%%) with count >= %d account for %g%% of the total "
        "counts.\n",
        row.num_counts, blocks, row.min_count, row.cutoff / 1e4));
  }
}

void PrintSections(Printer& out, const FileInfo& file) {
  uint64_t total = 0;
  for (const SectionInfo& section : file.sections) {
    out.Put(section.name, " - Offset: ", section.offset,
            ", Size: ", section.size, ", Flags: {",
            absl::StrJoin(section.flags, ","), "}\n");
    total += section.size;
  }
  out.Put("Header Size: ", file.header_size, "\nTotal Sections Size: ", total,
          "\nFile Size: ", file.size, "\n");
}

void HotList::Add(FunctionSamples function) {
  ++functions_;
  total_ += function.total();
  const uint64_t max_count = MaxCount(function);
  if (max_count < threshold_) return;
  ++hot_functions_;
  hot_total_ += function.total();
  if (max_rows_ == 0 || rows_.size() < max_rows_) {
    rows_.push_back({KeyOf(function), function.total(), max_count,
                     function.EntryEstimate()});
  }
}

void HotList::Print(Printer& out) const {
  out.Put(hot_functions_, " out of ", functions_, " functions with profile (",
          Percent(Share(hot_functions_, functions_)),
          ") are considered hot functions (max sample >= ", threshold_, ").\n");
  out.Put(internal::Saturate(hot_total_), " out of ",
          internal::Saturate(total_), " profile counts (",
          Percent(internal::Share(hot_total_, total_)),
          ") are from hot functions.\n");
  out.PutRow({{1, "Total sample (%)"},
              {24, "Max sample"},
              {42, "Entry sample"},
              {58, "Function name"}});
  for (const Row& row : rows_) {
    const double percent = total_ == 0 ? 0
                                       : static_cast<double>(row.total) * 100 /
                                             static_cast<double>(total_);
    out.PutRow({{1, absl::StrFormat("%d (%.2f%%)", row.total, percent)},
                {24, absl::StrCat(row.max_count)},
                {42, absl::StrCat(row.entry)},
                {58, out.Shown(row.name)}});
  }
}

}  // namespace slimprof::cli
