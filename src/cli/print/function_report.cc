#include "cli/print/function_report.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/str_format.h"

namespace slimprof::internal::cli {
namespace {

Json PlaceToJson(const FunctionPage::Place& place) {
  Json json = place.offset.ToJson();
  if (place.is_stale) json.Set("moved", true);
  if (!place.file.empty())
    json.Update({{"file", place.file}, {"line", place.line}});
  return json;
}

struct TableRow {
  Words numbers;
  std::string text = {};
  bool is_name = false;
  std::string after = {};
};

// Columns of numbers, each as wide as its widest cell, and then one of text.
void PrintColumns(Printer& out, const NameColumn& names, const TableRow& head,
                  const Rows<TableRow>& rows) {
  std::vector<size_t> widths(head.numbers.size());
  const auto measure = [&widths](const TableRow& row) {
    for (size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], row.numbers[i].size());
  };
  const auto print = [&](const TableRow& row) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i)
      line.append(2 + widths[i] - row.numbers[i].size(), ' ')
          .append(row.numbers[i]);
    const size_t used = line.size() + 2 + row.after.size();
    if (!row.text.empty())
      line += "  " + (row.is_name ? names.Cell(row.text, used)
                                  : names.Fit(row.text, used));
    out.Put(line, row.after, "\n");
  };
  measure(head);
  for (size_t i = 0; i < rows.size; ++i) measure(rows.at(i));
  print(head);
  for (size_t i = 0; i < rows.size; ++i) print(rows.at(i));
}

std::string PlaceText(const FunctionPage& page,
                      const FunctionPage::Place& place) {
  if (place.file.empty()) return place.offset.Text(page.facts.unit);
  return page.start && page.start->file == place.file
             ? Cat("line ", place.line)
             : ShortPlace(place.file, place.line);
}

void PrintFigures(Printer& out, const FunctionFacts& facts) {
  size_t width = 7;
  for (const auto& figure : facts.figures)
    width = std::max(width, Cat(Saturate(figure.count)).size());
  const auto row = [&](const char* title, const std::string& count,
                       const std::string& share, const std::string& rank) {
    out.Put(absl::StrFormat("%-22s %*s %8s  %s\n", title,
                            static_cast<int>(width), count, share, rank));
  };
  row("", facts.unit == OffsetUnit::kCounter ? "Count" : "Samples", "Share",
      "Rank");
  for (const auto& figure : facts.figures) {
    row(figure.title, Cat(Saturate(figure.count)), Percent(figure.share),
        figure.rank == 0 ? "none" : Cat(figure.rank, " of ", figure.ranked));
  }
}

void PrintVerdict(Printer& out, const FunctionFacts& facts) {
  const FunctionFacts::Verdict& verdict = facts.verdict;
  const auto row = [&out](const char* label, const auto&... value) {
    out.PutRow({{0, label}, {13, Cat(value...)}});
  };
  row("To clang", verdict.heat, ", since ", verdict.reason);
  if (verdict.hot_threshold && verdict.cold_threshold)
    row("Thresholds", "hot from ", *verdict.hot_threshold, ", cold up to ",
        *verdict.cold_threshold);
  if (facts.unit != OffsetUnit::kCounter)
    row("Symbol list", !verdict.in_symbol_list   ? "the profile has none"
                       : *verdict.in_symbol_list ? "has it"
                                                 : "does not have it");
  if (verdict.entries) row("Head count", *verdict.entries);
  if (verdict.copies != 0)
    row("Inlining", "hot enough to be inlined again: ", verdict.hot_copies,
        " of ", verdict.copies, verdict.copies == 1 ? " copy" : " copies");
}

void PrintTitle(Printer& out, const char* title, size_t shown, size_t all) {
  out.Put("\n", title, shown < all ? Cat(" (", shown, " of ", all, ")") : "",
          "\n");
}

void PrintLines(Printer& out, const NameColumn& names,
                const FunctionPage& page) {
  const Rows<FunctionPage::Line>& lines = page.lines;
  if (lines.size == 0) return;
  bool inlines = false;
  bool placed = false;
  bool has_source = false;
  bool calls = false;
  size_t indent = SIZE_MAX;
  for (size_t i = 0; i < lines.size; ++i) {
    const FunctionPage::Line line = lines.at(i);
    inlines |= line.inlined != 0;
    placed |= line.place.line != 0;
    has_source |= line.source.has_value();
    calls |= line.callee.has_value();
    indent = std::min(indent, line.source.value_or("").find_first_not_of(' '));
  }
  // Source reads best in its own order, and without the indentation that all
  // of it has.
  std::vector<size_t> order(has_source ? lines.size : 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&lines](size_t i) {
    const FunctionPage::Place place = lines.at(i).place;
    return std::pair(place.line - 1, place.line == 0 ? place.offset.value : 0);
  });

  const OffsetUnit unit = page.facts.unit;
  constexpr std::array kTitles = {"Hottest lines", "Hottest probes",
                                  "Hottest counters"};
  constexpr std::array kHeads = {"Offset", "Probe", "Counter"};
  PrintTitle(out, kTitles[static_cast<size_t>(unit)], lines.size,
             page.line_count);
  const auto needed = [&](Words cells) {
    if (!placed) cells.pop_back();
    // Several probes may share a line.
    if (placed && unit == OffsetUnit::kLine) cells.erase(cells.begin() + 3);
    if (!inlines) cells.erase(cells.begin() + 1);
    return cells;
  };
  const auto row = [&](size_t i) -> TableRow {
    const FunctionPage::Line line = lines.at(has_source ? order[i] : i);
    const std::string source = line.source.value_or("");
    const std::string offset = line.place.offset.Text(unit);
    return {needed({Cat(line.own), line.inlined == 0 ? "." : Cat(line.inlined),
                    Percent(line.share), offset,
                    line.place.line != 0  ? Cat(line.place.line)
                    : line.place.is_stale ? offset
                                          : kNoLine}),
            has_source ? source.substr(std::min(indent, source.size()))
                       : line.callee.value_or(""),
            !has_source};
  };
  PrintColumns(
      out, names,
      {needed({unit == OffsetUnit::kCounter ? "Count" : "Own", "Inlined",
               "Share", kHeads[static_cast<size_t>(unit)], "Line"}),
       has_source ? "Source"
       : calls    ? "Calls or inlines"
                  : ""},
      {lines.size, row});
}

}  // namespace

Json FunctionPage::ToJson() const {
  Json json = NameToJson(name, start);
  for (const auto& figure : facts.figures) {
    json.Set(figure.key,
             {{"samples", Saturate(figure.count)},
              {"share", figure.share},
              {"rank", figure.rank == 0 ? Json() : Json(figure.rank)},
              {"ranked", figure.ranked}});
  }
  const FunctionFacts::Verdict& verdict = facts.verdict;
  json.Update({{"verdict", verdict.heat},
               {"reason", verdict.reason},
               {"hot_threshold", verdict.hot_threshold},
               {"cold_threshold", verdict.cold_threshold},
               {"in_symbol_list", verdict.in_symbol_list},
               {"head", verdict.entries},
               {"inlined_copies", verdict.copies},
               {"hot_inlined_copies", verdict.hot_copies}});
  for (const auto& [all, rows] : relations) {
    json.Set(Cat(all->key, "_count"), all->functions.size());
    json.Set(
        all->key, JsonOfRows(RowsOf(std::span(rows)), [](const Relative& row) {
          Json entry = cli::ToJson(RankedName{row.name, row.count, row.share});
          if (row.place) entry.Update(PlaceToJson(*row.place));
          return entry;
        }));
  }
  json.Set("lines_count", line_count);
  json.Set("lines", JsonOfRows(lines, [](const Line& line) {
             Json entry = PlaceToJson(line.place);
             entry.Update({{"samples", line.own},
                           {"inlined_samples", line.inlined},
                           {"share", line.share}});
             if (line.source) entry.Set("source", *line.source);
             return entry;
           }));
  return json;
}

void FunctionPage::Print(Printer& out, const NameColumn& names) const {
  const std::string readable = names.Readable(name);
  out.Put(Visible(readable), "\n");
  // In full, since other commands take it.
  if (readable != name) out.Put("  ", Visible(name), "\n");
  if (start)
    out.Put("  ",
            names.Fit(Cat(start->file, ":", start->line), 2, /*keep_end=*/true),
            "\n");
  out.Put("\n");
  PrintFigures(out, facts);
  out.Put("\n");
  PrintVerdict(out, facts);
  for (const Relation& relation : relations) {
    const std::vector<Relative>& rows = relation.rows;
    if (rows.empty()) continue;
    PrintTitle(out, relation.all->title, rows.size(),
               relation.all->functions.size());
    const auto row = [&](size_t i) -> TableRow {
      const auto& [other, count, share, place] = rows[i];
      return {{Cat(count), Percent(share)},
              other,
              true,
              place ? "  " + PlaceText(*this, *place) : ""};
    };
    PrintColumns(out, names,
                 {{relation.all->unit, "Share"},
                  rows[0].place ? "Function, and place of the hottest call"
                                : "Function"},
                 {rows.size(), row});
  }
  PrintLines(out, names, *this);
}

}  // namespace slimprof::internal::cli
