#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/strings.h"
#include "cli/print/show.h"
#include "storage/profile/scan.h"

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

absl::StatusOr<HotList> HotList::Of(const FunctionSource& source,
                                    uint64_t threshold, size_t max_rows,
                                    int threads) {
  std::vector<std::pair<uint64_t, uint64_t>> counts(source.size());
  RETURN_IF_ERROR(ScanFunctions(
      source, {threads}, [&](size_t function, const FunctionTree& tree) {
        auto& [max_count, entry] = counts[function];
        for (const Record& record : tree.records)
          max_count = std::max(max_count, record.count);
        entry = source.contexts() != nullptr && tree.head != 0
                    ? tree.head
                    : tree.EntryEstimate(tree.root());
      }));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order, OutputOrder(source));
  HotList list;
  list.threshold_ = threshold;
  list.functions_ = order.size();
  for (const uint32_t function : order) {
    ASSIGN_OR_RETURN(const uint64_t total, source.Total(function));
    list.total_ += total;
    const auto [max_count, entry] = counts[function];
    if (max_count < threshold) continue;
    ++list.hot_functions_;
    list.hot_total_ += total;
    if (max_rows == 0 || list.rows_.size() < max_rows)
      list.rows_.push_back(
          {source.KeyToString(source.key(function)), total, max_count, entry});
  }
  return list;
}

void HotList::Print(Printer& out) const {
  out.Put(hot_functions_, " out of ", functions_, " functions with profile (",
          Percent(Share(hot_functions_, functions_)),
          ") are considered hot functions (max sample >= ", threshold_, ").\n");
  out.Put(Saturate(hot_total_), " out of ", Saturate(total_),
          " profile counts (", Percent(Share(hot_total_, total_)),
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
                {24, Cat(row.max_count)},
                {42, Cat(row.entry)},
                {58, out.Shown(row.name)}});
  }
}

}  // namespace slimprof::internal::cli
