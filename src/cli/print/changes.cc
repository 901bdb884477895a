// What `diff` prints.

#include <set>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "cli/print/reports.h"

namespace slimprof::internal::cli {
namespace {

struct ChangeList {
  const char* key;
  const char* title;
  Rows<Changes::Function> rows;
  bool shown_if_empty;
};

std::vector<ChangeList> ListsOf(const Changes& changes, size_t limit) {
  std::vector<ChangeList> lists;
  const auto add = [&](const char* key, const char* title, const auto& rows,
                       bool shown_if_empty = true) {
    lists.push_back(
        {key, title, analysis::FirstRows(rows, limit), shown_if_empty});
  };
  add("hotter", "Hotter", changes.hotter);
  add("colder", "Colder", changes.colder);
  add("appeared", "Appeared", changes.appeared);
  add("vanished", "Vanished", changes.vanished);
  if (changes.unit == OffsetUnit::kCounter) {
    add("changed", "Code changed", changes.code_changed);
  } else {
    add("now_inlined", "Now only inlined", changes.now_inlined, false);
    add("no_longer_inlined", "Was only inlined", changes.no_longer_inlined,
        false);
  }
  return lists;
}

Json WithFigures(Json json, const Change& change) {
  json.Update({{"old_samples", change.old_count},
               {"new_samples", change.new_count},
               {"old_share", change.old_share},
               {"new_share", change.new_share}});
  return json;
}

Json ChangesToJson(const Changes& changes, std::span<const ChangeList> lists) {
  Json json = {{"similarity", changes.similarity},
               {"old_functions", changes.old_functions},
               {"new_functions", changes.new_functions},
               {"old_samples", changes.old_total},
               {"new_samples", changes.new_total}};
  for (const ChangeList& list : lists) {
    SetList(json, list.key, list.rows, [](const Changes::Function& function) {
      return WithFigures(NameToJson(function.name), function.change);
    });
  }
  if (!changes.lines) return json;
  SetList(json, "lines", *changes.lines, [](const Changes::Line& line) {
    return WithFigures(ToJson(line.offset), line.change);
  });
  return json;
}

// Whether two of the functions that are listed have one short name.
bool HasLookalikes(std::span<const ChangeList> lists, const NameColumn& names) {
  if (!names.shortens()) return false;
  std::set<std::string> seen;
  for (const ChangeList& list : lists) {
    for (size_t i = 0; i < list.rows.size; ++i) {
      if (!seen.insert(names.Readable(list.rows.at(i).name)).second)
        return true;
    }
  }
  return false;
}

// A span of code in a table's cell, which nothing in `text` can end.
std::string MarkdownCode(const std::string& text) {
  return Cat("`",
             absl::StrReplaceAll(
                 text, {{"\\|", "\\x5c\\|"}, {"|", "\\|"}, {"`", "\\x60"}}),
             text.empty() ? " `" : "`");
}

void PrintChangeTable(Printer& out, const ReportStyle& style, const char* title,
                      const char* last_column,
                      const Rows<Changes::Function>& rows) {
  out.Put(style.markdown ? "\n#### " : "\n", title, ": ",
          rows.size_before_limit, "\n");
  if (rows.size == 0) return;
  out.Put(style.markdown
              ? Cat("\n| Old | New | Change | ", last_column,
                    " |\n|--:|--:|--:|---|\n")
              : Cat("      Old      New   Change  ", last_column, "\n"));
  for (size_t i = 0; i < rows.size; ++i) {
    const auto [name, change] = rows.at(i);
    const std::string before = Percent(change.old_share, 3);
    const std::string after = Percent(change.new_share, 3);
    const std::string points =
        absl::StrFormat("%+.3f", 100 * (change.new_share - change.old_share));
    if (style.markdown) {
      out.Put("| ", before, " | ", after, " | ", points, " | ",
              MarkdownCode(style.names.Cell(name, 0)), " |\n");
    } else {
      const std::string numbers =
          absl::StrFormat(" %8s %8s %8s  ", before, after, points);
      out.Put(numbers, style.names.Cell(name, numbers.size()), "\n");
    }
  }
}

}  // namespace

void PrintChanges(Printer& out, const ReportStyle& style,
                  const Changes& changes, bool is_selection) {
  const std::vector<ChangeList> lists = ListsOf(changes, style.limit);
  if (style.json) return ChangesToJson(changes, lists).Print(out);
  for (const auto& [label, value] :
       {std::pair("Similarity", Percent(changes.similarity, 3)),
        {"Functions",
         Cat(changes.old_functions, " -> ", changes.new_functions)},
        {changes.unit == OffsetUnit::kCounter ? "Counts" : "Samples",
         Cat(changes.old_total, " -> ", changes.new_total)}}) {
    style.markdown ? out.Put("- **", label, ":** ", value, "\n")
                   : out.PutRow({{0, label}, {12, value}});
  }
  bool any = false;
  for (const ChangeList& list : lists) {
    if (list.rows.size == 0 &&
        (style.markdown || is_selection || !list.shown_if_empty))
      continue;
    PrintChangeTable(out, style, list.title, "Function", list.rows);
    any = true;
  }
  if (!any)
    out.Put(is_selection ? "\nIts share has not changed.\n"
                         : "\nNo share has changed.\n");
  if (HasLookalikes(lists, style.names))
    out.Put(
        "\nA name that is listed twice stands for overloads, instances of a "
        "template, or\nanother mangling. --short-names=false tells them "
        "apart.\n");
  if (!changes.lines) return;
  const auto named = [&changes](const Changes::Line& line) {
    return Changes::Function{OffsetText(line.offset, changes.unit),
                             line.change};
  };
  PrintChangeTable(out, style, "Lines that changed", "Offset",
                   analysis::Transform(*changes.lines, named));
}

}  // namespace slimprof::internal::cli
