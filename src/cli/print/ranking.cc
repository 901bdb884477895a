#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "analysis/binary/binary_reader.h"
#include "cli/print/reports.h"

namespace slimprof::internal::cli {

std::string OffsetText(Offset offset, OffsetUnit unit) {
  if (unit != OffsetUnit::kLine) return Cat("#", offset.value);
  if (offset.no_line) return "no line";
  return Cat(offset.value <= analysis::kLastForwardOffset ? "+" : "",
             static_cast<int16_t>(offset.value));
}

std::string ShortPlace(const Place& place) {
  return Cat(Visible(place.file.substr(place.file.rfind('/') + 1)), ":",
             place.line);
}

Json ToJson(Offset offset) {
  Json json = {{"offset", offset.value}};
  if (offset.no_line) json.Set("no_line", true);
  return json;
}

Json NameToJson(const std::string& name, const Place& start) {
  Json json = {{"name", name}, {"demangled", Demangle(name)}};
  if (!start.file.empty())
    json.Update({{"file", start.file}, {"line", start.line}});
  return json;
}

Json ToJson(const RankedName& row) {
  Json json = NameToJson(row.name, row.start);
  json.Set("samples", row.count);
  json.Set("share", row.share);
  return json;
}

void PrintRanking(Printer& out, const NameColumn& names, const char* title,
                  const Rows<RankedName>& rows, bool with_stored_names) {
  const size_t digits = rows.size == 0 ? 0 : Cat(rows.at(0).count).size();
  const int width = static_cast<int>(std::max<size_t>(digits, 7));
  out.Put(absl::StrFormat("%*s %7s  Function\n", width, title, "Share"));
  for (size_t i = 0; i < rows.size; ++i) {
    const auto [name, count, share, start] = rows.at(i);
    const std::string numbers =
        absl::StrFormat("%*d %7s  ", width, count, Percent(share));
    const std::string where =
        start.file.empty() ? "" : "  " + ShortPlace(start);
    out.Put(numbers, names.Cell(name, numbers.size() + where.size()), where,
            "\n");
    if (with_stored_names && names.Readable(name) != name)
      out.Put("    ", Visible(name), "\n");
  }
}

void PrintMatches(Printer& out, const ReportStyle& style,
                  const Rows<RankedName>& matches) {
  if (style.json) {
    Json json;
    SetList(json, "matches", matches,
            [](const auto& row) { return ToJson(row); });
    return json.Print(out);
  }
  out.Put(matches.size_before_limit, " functions match",
          matches.size < matches.size_before_limit
              ? Cat("; these are the ", matches.size, " hottest")
              : "",
          ". Name one to see it.\n\n");
  // Overloads differ only in what a short name leaves out.
  PrintRanking(out, style.names, "Total", matches, /*with_stored_names=*/true);
}

absl::Status NoSuchFunction(const std::string& paths, const std::string& query,
                            const analysis::SearchScope& scope,
                            const Words& nearest) {
  std::string message =
      Cat(PrintablePath(paths), ": no function matches ", Quote(query));
  if (scope.binary.reader() == nullptr &&
      std::ranges::any_of(scope.profiles, [](const NameTable* table) {
        return table->guid_only_count() != 0;
      }))
    message +=
        "\nWith MD5 names, only a whole mangled name is found, unless --binary "
        "supplies the names.";
  if (!nearest.empty()) message += "\nThe nearest are:";
  std::set<std::string> shown;
  for (const std::string& name : nearest) {
    const std::string brief = ShortName(name);
    // To offer what was asked for would not help.
    const bool in_full =
        brief == ShortName(query.substr(0, query.find('(', 1)));
    const std::string text = Visible(in_full ? Demangle(name) : brief);
    if (shown.insert(text).second) message += "\n  " + text;
  }
  return absl::NotFoundError(message);
}

}  // namespace slimprof::internal::cli
