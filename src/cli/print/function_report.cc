// What `peek` prints of one function.

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/str_format.h"
#include "cli/print/reports.h"

namespace slimprof::internal::cli {
namespace {

constexpr std::array kHeatNames = {"unknown", "cold", "warm", "hot"};

struct RankRow {
  FunctionReport::Rank FunctionReport::* field;
  const char* key;
  const char* title;
};
constexpr auto kSampleRanks =
    std::to_array<RankRow>({{&FunctionReport::total, "total", "Total"},
                            {&FunctionReport::total_with_inlined,
                             "total_with_inlined", "  with inlined copies"},
                            {&FunctionReport::own, "own", "Own lines"},
                            {&FunctionReport::own_with_inlined,
                             "own_with_inlined", "  with inlined copies"}});
constexpr auto kInstrRanks = std::to_array<RankRow>(
    {{&FunctionReport::total, "total", "All its counters"}});

struct CallList {
  Rows<FunctionReport::Call> FunctionReport::* field;
  const char* key;
  const char* title;
  const char* count_heading;
};
constexpr auto kSampleCalls = std::to_array<CallList>(
    {{&FunctionReport::callers, "callers", "Called by", "Calls"},
     {&FunctionReport::inliners, "inliners", "Inlined into", "Total"},
     {&FunctionReport::contexts, "contexts", "Contexts, by their last caller",
      "Total"},
     {&FunctionReport::callees, "callees", "Calls", "Calls"},
     {&FunctionReport::inlinees, "inlinees", "Inlines", "Total"}});
constexpr auto kInstrCalls = std::to_array<CallList>(
    {{&FunctionReport::callers, "callers", "Called indirectly by", "Calls"},
     {&FunctionReport::callees, "callees", "Calls indirectly", "Calls"}});

std::span<const RankRow> RankRowsOf(const FunctionReport& report) {
  if (report.unit == OffsetUnit::kCounter) return kInstrRanks;
  return kSampleRanks;
}

std::span<const CallList> CallListsOf(const FunctionReport& report) {
  if (report.unit == OffsetUnit::kCounter) return kInstrCalls;
  return kSampleCalls;
}

Json PlaceToJson(const Place& place) {
  Json json = ToJson(place.offset);
  if (place.moved) json.Set("moved", true);
  if (!place.file.empty())
    json.Update({{"file", place.file}, {"line", place.line}});
  return json;
}

Json ReportToJson(const FunctionReport& report) {
  Json json = NameToJson(report.name, report.start);
  for (const RankRow& row : RankRowsOf(report)) {
    const FunctionReport::Rank& rank = report.*row.field;
    json.Set(row.key, {{"samples", rank.count},
                       {"share", rank.share},
                       {"rank", rank.rank == 0 ? Json() : Json(rank.rank)},
                       {"ranked", rank.ranked}});
  }
  const FunctionReport::Verdict& verdict = report.verdict;
  json.Update({{"verdict", kHeatNames[static_cast<size_t>(verdict.heat)]},
               {"reason", verdict.reason},
               {"hot_threshold", verdict.hot_threshold},
               {"cold_threshold", verdict.cold_threshold},
               {"in_symbol_list", verdict.in_symbol_list},
               {"head", verdict.head_count},
               {"inlined_copies", verdict.inlined_copies},
               {"hot_inlined_copies", verdict.hot_inlined_copies}});
  for (const CallList& list : CallListsOf(report)) {
    SetList(json, list.key, report.*list.field,
            [](const FunctionReport::Call& call) {
              Json row = ToJson(RankedName{call.name, call.count, call.share});
              if (call.place) row.Update(PlaceToJson(*call.place));
              return row;
            });
  }
  SetList(json, "lines", report.lines, [](const FunctionReport::Line& line) {
    Json row = PlaceToJson(line.place);
    row.Update({{"samples", line.own},
                {"inlined_samples", line.inlined},
                {"share", line.share}});
    if (line.source) row.Set("source", *line.source);
    return row;
  });
  json.Set("matches_count", 1);
  json.Set("matches", Json::Array())
      .Append(ToJson(RankedName{report.name, report.total_with_inlined.count,
                                report.total_with_inlined.share}));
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
                                  : names.Clip(row.text, used));
    out.Put(line, row.after, "\n");
  };
  measure(head);
  for (size_t i = 0; i < rows.size; ++i) measure(rows.at(i));
  print(head);
  for (size_t i = 0; i < rows.size; ++i) print(rows.at(i));
}

void PrintRanks(Printer& out, const FunctionReport& report) {
  size_t width = 7;
  for (const RankRow& row : RankRowsOf(report))
    width = std::max(width, Cat((report.*row.field).count).size());
  const auto print = [&](const char* title, const std::string& count,
                         const std::string& share, const std::string& rank) {
    out.Put(absl::StrFormat("%-22s %*s %8s  %s\n", title,
                            static_cast<int>(width), count, share, rank));
  };
  print("", report.unit == OffsetUnit::kCounter ? "Count" : "Samples", "Share",
        "Rank");
  for (const RankRow& row : RankRowsOf(report)) {
    const FunctionReport::Rank& rank = report.*row.field;
    print(row.title, Cat(rank.count), Percent(rank.share),
          rank.rank == 0 ? "none" : Cat(rank.rank, " of ", rank.ranked));
  }
}

void PrintVerdict(Printer& out, const FunctionReport& report) {
  const FunctionReport::Verdict& verdict = report.verdict;
  const auto row = [&out](const char* label, const auto&... value) {
    out.PutRow({{0, label}, {13, Cat(value...)}});
  };
  row("To clang", kHeatNames[static_cast<size_t>(verdict.heat)], ", since ",
      verdict.reason);
  if (verdict.hot_threshold && verdict.cold_threshold)
    row("Thresholds", "hot from ", *verdict.hot_threshold, ", cold up to ",
        *verdict.cold_threshold);
  if (report.unit != OffsetUnit::kCounter)
    row("Symbol list", !verdict.in_symbol_list   ? "the profile has none"
                       : *verdict.in_symbol_list ? "has it"
                                                 : "does not have it");
  if (verdict.head_count) row("Head count", *verdict.head_count);
  if (verdict.inlined_copies != 0)
    row("Inlining",
        "hot enough to be inlined again: ", verdict.hot_inlined_copies, " of ",
        verdict.inlined_copies,
        verdict.inlined_copies == 1 ? " copy" : " copies");
}

void PrintTitle(Printer& out, const char* title, const auto& rows) {
  const size_t all = rows.size_before_limit;
  out.Put("\n", title,
          rows.size < all ? Cat(" (", rows.size, " of ", all, ")") : "", "\n");
}

void PrintCalls(Printer& out, const NameColumn& names,
                const FunctionReport& report, const CallList& list) {
  const Rows<FunctionReport::Call>& calls = report.*list.field;
  if (calls.size == 0) return;
  const auto place_text = [&report](const Place& place) {
    if (place.file.empty()) return OffsetText(place.offset, report.unit);
    return place.file == report.start.file ? Cat("line ", place.line)
                                           : ShortPlace(place);
  };
  const auto row = [&](const FunctionReport::Call& call) -> TableRow {
    return {{Cat(call.count), Percent(call.share)},
            call.name,
            true,
            call.place ? "  " + place_text(*call.place) : ""};
  };
  PrintTitle(out, list.title, calls);
  PrintColumns(out, names,
               {{list.count_heading, "Share"},
                calls.at(0).place ? "Function, and place of the hottest call"
                                  : "Function"},
               analysis::Transform(calls, row));
}

void PrintLines(Printer& out, const NameColumn& names,
                const FunctionReport& report) {
  const Rows<FunctionReport::Line>& lines = report.lines;
  if (lines.size == 0) return;
  bool inlines = false;
  bool placed = false;
  bool has_source = false;
  bool calls = false;
  size_t indent = SIZE_MAX;
  for (size_t i = 0; i < lines.size; ++i) {
    const FunctionReport::Line line = lines.at(i);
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
    const Place place = lines.at(i).place;
    return std::pair(place.line - 1, place.line == 0 ? place.offset.value : 0);
  });

  const OffsetUnit unit = report.unit;
  constexpr std::array kTitles = {"Hottest lines", "Hottest probes",
                                  "Hottest counters"};
  constexpr std::array kHeads = {"Offset", "Probe", "Counter"};
  PrintTitle(out, kTitles[static_cast<size_t>(unit)], lines);
  // Of the cells for own, inlined, share, offset and line, those that are
  // shown.
  const auto needed = [&](Words cells) {
    if (!placed) cells.pop_back();
    // Several probes may share a line.
    if (placed && unit == OffsetUnit::kLine) cells.erase(cells.begin() + 3);
    if (!inlines) cells.erase(cells.begin() + 1);
    return cells;
  };
  const auto row = [&](size_t i) -> TableRow {
    const FunctionReport::Line line = lines.at(has_source ? order[i] : i);
    const std::string source = line.source.value_or("");
    const std::string offset = OffsetText(line.place.offset, unit);
    return {needed({Cat(line.own), line.inlined == 0 ? "." : Cat(line.inlined),
                    Percent(line.share), offset,
                    line.place.line != 0 ? Cat(line.place.line)
                    : line.place.moved   ? offset
                                         : "no line"}),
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
      {lines.size, lines.size, row});
}

}  // namespace

void PrintFunctionReport(Printer& out, const ReportStyle& style,
                         const FunctionReport& report) {
  if (style.json) return ReportToJson(report).Print(out);
  const NameColumn& names = style.names;
  const std::string readable = names.Readable(report.name);
  out.Put(Visible(readable), "\n");
  // The stored name is never cut, since other commands take it.
  if (readable != report.name) out.Put("  ", Visible(report.name), "\n");
  if (const Place& start = report.start; !start.file.empty())
    out.Put("  ",
            names.Clip(Cat(start.file, ":", start.line), 2, /*keep_end=*/true),
            "\n");
  out.Put("\n");
  PrintRanks(out, report);
  out.Put("\n");
  PrintVerdict(out, report);
  for (const CallList& list : CallListsOf(report))
    PrintCalls(out, names, report, list);
  PrintLines(out, names, report);
}

}  // namespace slimprof::internal::cli
