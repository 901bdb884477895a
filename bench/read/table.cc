#include "read/table.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/strings.h"
#include "heap/allocation_hooks.h"
#include "read/passes.h"

namespace slimprof::bench {
namespace {

void PrintTable(std::span<const Row> rows, std::span<const Column> columns,
                bool with_digest) {
  size_t longest = 9;
  for (const Row& row : rows)
    longest = std::max(longest, row.Get("backend").text().size());
  const int width = static_cast<int>(longest);
  absl::PrintF("%-*s", width, "backend");
  for (const Column& column : columns) absl::PrintF(" %11s", column.title);
  absl::PrintF("%s\n", with_digest ? "  digest" : "");
  for (const Row& row : rows) {
    absl::PrintF("%-*s", width, row.Get("backend").text());
    if (row.Has("error")) {
      absl::PrintF("  %s\n", row.Get("error").text());
      continue;
    }
    for (const Column& column : columns) absl::PrintF(" %11s", column.Of(row));
    absl::PrintF("%s\n", with_digest ? "  " + (row.Has("digest")
                                                   ? row.Get("digest").text()
                                                   : "-")
                                     : "");
  }
}

// Leaves out the rows that have no such parts.
template <size_t kCount>
void PrintParts(std::span<const Row> rows, const char* heading,
                const std::array<const char*, kCount>& parts) {
  std::array<std::string, kCount> keys;
  std::array<std::string, kCount> titles;
  std::array<Column, kCount> columns;
  for (size_t i = 0; i < kCount; ++i) {
    keys[i] = internal::Cat(parts[i], "_bytes");
    titles[i] = absl::StrReplaceAll(parts[i], {{"call_t", "t"}, {"_", " "}});
    columns[i] = {titles[i].c_str(), keys[i].c_str(), 1e-6, 2};
  }
  std::vector<Row> split;
  std::ranges::copy_if(rows, std::back_inserter(split),
                       [&](const Row& row) { return row.Has(keys[0]); });
  if (split.empty()) return;
  absl::PrintF("\n%s, in MB:\n", heading);
  PrintTable(split, columns, /*with_digest=*/false);
}

void PrintSites(const Row& row) {
  absl::PrintF("\nAllocation sites of %s:\n", row.Get("backend").text());
  for (const Column& column : kSiteColumns) absl::PrintF("%11s ", column.title);
  absl::PrintF(" %-17s  function\n", "purpose");
  for (const Row& site : row.Get("sites").elements()) {
    for (const Column& column : kSiteColumns)
      absl::PrintF("%11s ", column.Of(site));
    absl::PrintF(" %-17s  %s\n", site.Get("purpose").text(),
                 internal::Printable(site.Get("function").text()));
  }
  if (!row.Has("heap_profile")) return;
  absl::PrintF("For go tool pprof: %s and %s\n",
               internal::PrintablePath(row.Get("heap_profile").text()),
               internal::PrintablePath(row.Get("peak_heap_profile").text()));
}

}  // namespace

std::string Column::Of(const Row& row) const {
  if (!row.Has(key)) return "-";
  return absl::StrFormat("%.*f", decimals, row.Get(key).number() * scale);
}

std::string DescribeProfile(std::span<const Row> rows) {
  const auto row = std::ranges::find_if(
      rows, [](const Row& each) { return each.Has("functions"); });
  const auto count = [&](const char* key) { return row->Get(key).integer(); };
  if (row == rows.end())
    return internal::Cat(rows[0].Get("file_bytes").integer(), " bytes");
  return absl::StrFormat(
      "%d bytes: %d functions, %d inlinees, %d records, %d call targets",
      count("file_bytes"), count("functions"), count("inlinees"),
      count("records"), count("call_targets"));
}

void PrintTables(std::span<const Row> rows) {
  absl::PrintF("%s\nAllocator: %s\n\n", DescribeProfile(rows), AllocatorName());
  PrintTable(rows, kColumns, /*with_digest=*/true);
  PrintParts(rows, "The heap by purpose", kPurposes);
  PrintParts(rows, "Parts of records and index, by role", kRoles);
  for (const Row& row : rows) {
    if (row.Has("sites")) PrintSites(row);
  }
}

}  // namespace slimprof::bench
