#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/strings.h"
#include "cli/print/show.h"

namespace slimprof::internal::cli {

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

void PrintHotList(Printer& out, const HotList& list) {
  out.Put(list.hot_functions, " out of ", list.functions,
          " functions with profile (",
          Percent(Share(list.hot_functions, list.functions)),
          ") are considered hot functions (max sample >= ", list.threshold,
          ").\n");
  out.Put(Saturate(list.hot_total), " out of ", Saturate(list.total),
          " profile counts (", Percent(Share(list.hot_total, list.total)),
          ") are from hot functions.\n");
  out.PutRow({{1, "Total sample (%)"},
              {24, "Max sample"},
              {42, "Entry sample"},
              {58, "Function name"}});
  for (const HotList::Row& row : list.rows) {
    const double percent = list.total == 0
                               ? 0
                               : static_cast<double>(row.total) * 100 /
                                     static_cast<double>(list.total);
    out.PutRow({{1, absl::StrFormat("%d (%.2f%%)", row.total, percent)},
                {24, Cat(row.max_count)},
                {42, Cat(row.entry)},
                {58, out.Shown(row.name)}});
  }
}

void PrintSummaryTotals(Printer& out, const Summary& summary,
                        uint64_t max_internal_count) {
  out.Put("Total functions: ", summary.num_functions,
          "\nMaximum function count: ", summary.max_function_count,
          "\nMaximum internal block count: ", max_internal_count,
          "\nTotal number of blocks: ", summary.num_counts,
          "\nTotal count: ", summary.total_count, "\n");
}

void PrintSummaryRows(Printer& out, const Summary& summary) {
  out.Put("Detailed summary:\n");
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

}  // namespace slimprof::internal::cli
