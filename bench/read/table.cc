#include "read/table.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/strings.h"
#include "heap/allocation_hooks.h"
#include "read/passes.h"

namespace slimprof::bench {
namespace {

void PrintTable(std::span<const Row> rows, std::span<const Column> columns,
                bool with_digest) {
  size_t longest = 9;
  for (const Row& row : rows)
    longest = std::max(longest, row.value("backend", "").size());
  const int width = static_cast<int>(longest);
  absl::PrintF("%-*s", width, "backend");
  for (const Column& column : columns) absl::PrintF(" %11s", column.title);
  absl::PrintF("%s\n", with_digest ? "  digest" : "");
  for (const Row& row : rows) {
    absl::PrintF("%-*s", width, row.value("backend", ""));
    if (row.contains("error")) {
      absl::PrintF("  %s\n", row.value("error", ""));
      continue;
    }
    for (const Column& column : columns) absl::PrintF(" %11s", column.Of(row));
    absl::PrintF("%s\n", with_digest ? "  " + row.value("digest", "-") : "");
  }
}

void PrintPurposes(std::span<const Row> rows) {
  std::vector<Row> split;
  std::ranges::copy_if(rows, std::back_inserter(split), [](const Row& row) {
    return row.contains("names_bytes");
  });
  if (split.empty()) return;
  std::array<std::string, kPurposes.size()> keys;
  std::array<Column, kPurposes.size()> columns;
  for (size_t i = 0; i < kPurposes.size(); ++i) {
    keys[i] = internal::Cat(kPurposes[i], "_bytes");
    columns[i] = {kPurposes[i], keys[i].c_str(), 1e-6, 2};
  }
  absl::PrintF("\nThe heap by purpose, in MB:\n");
  PrintTable(split, columns, /*with_digest=*/false);
}

void PrintSites(const Row& row) {
  absl::PrintF("\nAllocation sites of %s:\n", row.value("backend", ""));
  for (const Column& column : kSiteColumns) absl::PrintF("%11s ", column.title);
  absl::PrintF(" %-17s  function\n", "purpose");
  for (const Row& site : row["sites"]) {
    for (const Column& column : kSiteColumns)
      absl::PrintF("%11s ", column.Of(site));
    absl::PrintF(" %-17s  %s\n", site.value("purpose", ""),
                 internal::Printable(site.value("function", "")));
  }
  if (!row.contains("heap_profile")) return;
  absl::PrintF("For go tool pprof: %s and %s\n",
               internal::PrintablePath(row.value("heap_profile", "")),
               internal::PrintablePath(row.value("peak_heap_profile", "")));
}

}  // namespace

std::string Column::Of(const Row& row) const {
  if (!row.contains(key)) return "-";
  return absl::StrFormat("%.*f", decimals, row[key].get<double>() * scale);
}

std::string DescribeProfile(std::span<const Row> rows) {
  const auto row = std::ranges::find_if(
      rows, [](const Row& each) { return each.contains("functions"); });
  const auto count = [&](const char* key) {
    return (*row)[key].get<uint64_t>();
  };
  if (row == rows.end())
    return internal::Cat(rows[0]["file_bytes"].get<uint64_t>(), " bytes");
  return absl::StrFormat(
      "%d bytes: %d functions, %d inlinees, %d records, %d call targets",
      count("file_bytes"), count("functions"), count("inlinees"),
      count("records"), count("call_targets"));
}

void PrintTables(std::span<const Row> rows) {
  absl::PrintF("%s\nAllocator: %s\n\n", DescribeProfile(rows), AllocatorName());
  PrintTable(rows, kColumns, /*with_digest=*/true);
  PrintPurposes(rows);
  for (const Row& row : rows) {
    if (row.contains("sites")) PrintSites(row);
  }
}

}  // namespace slimprof::bench
