#include "cli/reports/function_page.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"

namespace slimprof::internal::cli {
namespace {

Json PlaceToJson(const FunctionPage::Place& place) {
  Json json = {{"offset", place.offset}};
  if (!place.file.empty())
    json.Update({{"file", place.file}, {"line", place.line}});
  return json;
}

// Columns of numbers, each as wide as its widest cell, and then one of text.
class Table {
 public:
  struct Row {
    Words numbers;
    std::string text = {};
    bool is_name = false;
    std::string after = {};
  };

  void Add(Row row) {
    widths_.resize(row.numbers.size());
    for (size_t i = 0; i < widths_.size(); ++i)
      widths_[i] = std::max(widths_[i], row.numbers[i].size());
    rows_.push_back(std::move(row));
  }

  void Print(Printer& out, const NameColumn& names) const {
    for (const Row& row : rows_) {
      std::string line;
      for (size_t i = 0; i < widths_.size(); ++i)
        absl::StrAppendFormat(&line, "  %*s", static_cast<int>(widths_[i]),
                              row.numbers[i]);
      const size_t used = line.size() + 2 + row.after.size();
      if (!row.text.empty())
        line += "  " + (row.is_name ? names.Cell(row.text, used)
                                    : names.Fit(row.text, used));
      out.Put(line, row.after, "\n");
    }
  }

 private:
  std::vector<size_t> widths_;
  std::vector<Row> rows_;
};

// As the text format has it, or with its sign if it lies above the function.
std::string OffsetText(uint32_t offset, FunctionFacts::Unit unit) {
  if (unit != FunctionFacts::Unit::kLine) return Cat("#", offset);
  return absl::StrFormat("%+d", static_cast<int16_t>(offset));
}

std::string PlaceText(const FunctionPage& page,
                      const FunctionPage::Place& place) {
  if (place.file.empty()) return OffsetText(place.offset, page.facts.unit);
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
  row("", facts.unit == FunctionFacts::Unit::kCounter ? "Count" : "Samples",
      "Share", "Rank");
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
  if (facts.unit != FunctionFacts::Unit::kCounter)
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
  std::vector<FunctionPage::Line> lines = page.lines;
  if (lines.empty()) return;
  const auto any = [&lines](auto has) {
    return std::ranges::any_of(lines, has);
  };
  const bool inlines = any([](const auto& line) { return line.inlined != 0; });
  const bool placed =
      any([](const auto& line) { return line.place.line != 0; });
  const bool has_source =
      any([](const auto& line) { return line.source.has_value(); });
  const bool calls =
      any([](const auto& line) { return line.callee.has_value(); });
  // Source reads best in its own order, and without the indentation that all
  // of it has.
  size_t indent = SIZE_MAX;
  for (const auto& line : lines)
    indent = std::min(indent, line.source.value_or("").find_first_not_of(' '));
  if (has_source)
    std::ranges::stable_sort(
        lines, {}, [](const auto& line) { return line.place.line - 1; });

  const auto unit = static_cast<size_t>(page.facts.unit);
  constexpr std::array kTitles = {"Hottest lines", "Hottest probes",
                                  "Hottest counters"};
  constexpr std::array kHeads = {"Offset", "Probe", "Counter"};
  PrintTitle(out, kTitles[unit], lines.size(), page.facts.lines.size());
  Table table;
  const auto add = [&](Words cells, std::string text, bool is_name) {
    if (!placed) cells.pop_back();
    // Several probes may share a line.
    if (placed && page.facts.unit == FunctionFacts::Unit::kLine)
      cells.erase(cells.begin() + 3);
    if (!inlines) cells.erase(cells.begin() + 1);
    table.Add({std::move(cells), std::move(text), is_name});
  };
  add({page.facts.unit == FunctionFacts::Unit::kCounter ? "Count" : "Own",
       "Inlined", "Share", kHeads[unit], "Line"},
      has_source ? "Source"
      : calls    ? "Calls or inlines"
                 : "",
      false);
  for (const auto& line : lines) {
    const std::string source = line.source.value_or("");
    add({Cat(line.own), line.inlined == 0 ? "." : Cat(line.inlined),
         Percent(line.share), OffsetText(line.place.offset, page.facts.unit),
         line.place.line != 0 ? Cat(line.place.line) : "none"},
        has_source ? source.substr(std::min(indent, source.size()))
                   : line.callee.value_or(""),
        !has_source);
  }
  table.Print(out, names);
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
    Json& list = json.Set(all->key, Json::Array());
    for (const Relative& row : rows) {
      Json& entry =
          list.Append(cli::ToJson(RankedName{row.name, row.count, row.share}));
      if (row.place) entry.Update(PlaceToJson(*row.place));
    }
  }
  json.Set("lines_count", facts.lines.size());
  Json& list = json.Set("lines", Json::Array());
  for (const Line& line : lines) {
    Json& entry = list.Append(PlaceToJson(line.place));
    entry.Update({{"samples", line.own},
                  {"inlined_samples", line.inlined},
                  {"share", line.share}});
    if (line.source) entry.Set("source", *line.source);
  }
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
  for (const auto& [all, rows] : relations) {
    if (rows.empty()) continue;
    PrintTitle(out, all->title, rows.size(), all->functions.size());
    Table table;
    table.Add({{all->unit, "Share"},
               rows[0].place ? "Function, and place of the hottest call"
                             : "Function"});
    for (const Relative& row : rows) {
      table.Add({{Cat(row.count), Percent(row.share)},
                 row.name,
                 true,
                 row.place ? "  " + PlaceText(*this, *row.place) : ""});
    }
    table.Print(out, names);
  }
  PrintLines(out, names, *this);
}

}  // namespace slimprof::internal::cli
