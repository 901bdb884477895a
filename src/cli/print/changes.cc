#include "cli/print/changes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "cli/print/ranking.h"

namespace slimprof::internal::cli {
namespace {

double SizeOfChange(const auto& row) {
  return std::abs(row.new_share - row.old_share);
}

Selection<LineChange> ChangedLines(const Rows<LineChange>& lines, size_t rows) {
  return Select(
      lines, rows,
      [](const LineChange& line) { return SizeOfChange(line) != 0; },
      [](const LineChange& a, const LineChange& b) {
        return SizeOfChange(a) != SizeOfChange(b)
                   ? SizeOfChange(a) > SizeOfChange(b)
                   : a.offset.value < b.offset.value;
      });
}

Json WithFigures(Json json, const auto& change) {
  json.Update({{"old_samples", change.old_count},
               {"new_samples", change.new_count},
               {"old_share", change.old_share},
               {"new_share", change.new_share}});
  return json;
}

Json ToJson(const ShareChanges& changes, size_t rows) {
  Json json = {{"similarity", changes.similarity},
               {"old_functions", changes.old_functions},
               {"new_functions", changes.new_functions},
               {"old_samples", changes.old_total},
               {"new_samples", changes.new_total}};
  for (const ShareChanges::Group& group : changes.groups) {
    json.Set(Cat(group.key, "_count"), group.functions.size());
    json.Set(group.key, JsonOfRows(RowsOf(FirstRows(group.functions, rows)),
                                   [](const ShareChange& function) {
                                     return WithFigures(
                                         NameToJson(function.name), function);
                                   }));
  }
  if (!changes.lines) return json;
  const auto [shown, count] = ChangedLines(*changes.lines, rows);
  json.Set("lines_count", count);
  json.Set("lines", JsonOfRows(shown, [](const LineChange& line) {
             return WithFigures(line.offset.ToJson(), line);
           }));
  return json;
}

// Whether two of the functions that are listed have one short name.
bool HasLookalikes(const ShareChanges& changes, size_t rows,
                   const NameColumn& names) {
  if (!names.shortens()) return false;
  std::set<std::string> seen;
  for (const ShareChanges::Group& group : changes.groups) {
    for (const ShareChange& function : FirstRows(group.functions, rows)) {
      if (!seen.insert(names.Readable(function.name)).second) return true;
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

}  // namespace

void SortByChange(std::vector<ShareChange>& changes) {
  std::ranges::sort(changes, [](const ShareChange& a, const ShareChange& b) {
    return SizeOfChange(a) != SizeOfChange(b)
               ? SizeOfChange(a) > SizeOfChange(b)
               : a.name < b.name;
  });
}

void ChangeReport::Define(Flags& flags) {
  flags.Add("n|top=N", &rows_, "How many of each kind to list; 0 for all (10)");
  flags.Add("function=NAME", &function_, "Only this function, and its lines");
  flags.Add("json", &json_, "Print JSON");
  flags.Add("markdown", &markdown_, "Print Markdown, for a review comment");
  names_.Define(flags);
}

absl::Status ChangeReport::Prepare(bool to_terminal) {
  if (json_ && markdown_)
    return InvalidArgument("give --markdown or --json, not both");
  if (function_ == "") return InvalidArgument("--function: the name is empty");
  if (markdown_) {
    names_.PreferShortNames();
  } else if (to_terminal) {
    names_.FitTerminal();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FoundName>> ChangeReport::Choose(
    const Words& paths, const NameSources& sources) const {
  if (!function_) return std::vector<FoundName>();
  std::vector<FoundName> found = FindFunctions(*function_, sources);
  if (found.empty())
    return NoSuchFunction(Cat(paths[0], " and ", paths[1]), *function_, sources,
                          NearestNames(*function_, sources));
  return found;
}

void KeepOnly(const std::vector<FoundName>& functions, ShareChanges& changes) {
  if (functions.empty()) return;
  std::set<std::string, std::less<>> spellings;
  for (const FoundName& name : functions)
    spellings.insert(
        {name.text, Cat(static_cast<uint64_t>(name.Ref().guid()))});
  for (ShareChanges::Group& group : changes.groups) {
    group.shown_if_empty = false;
    std::erase_if(group.functions, [&](const ShareChange& row) {
      return !spellings.contains(LastFrame(row.name));
    });
  }
}

void ChangeReport::Print(Printer& out, const ShareChanges& changes) const {
  if (json_) return ToJson(changes, rows_).Print(out);
  for (const auto& [label, value] :
       {std::pair("Similarity", Percent(changes.similarity, 3)),
        {"Functions",
         Cat(changes.old_functions, " -> ", changes.new_functions)},
        {changes.unit, Cat(changes.old_total, " -> ", changes.new_total)}}) {
    markdown_ ? out.Put("- **", label, ":** ", value, "\n")
              : out.PutRow({{0, label}, {12, value}});
  }
  bool any = false;
  for (const ShareChanges::Group& group : changes.groups) {
    if (group.functions.empty() && (markdown_ || !group.shown_if_empty))
      continue;
    PrintTable(
        out, group.title, "Function",
        {RowsOf(FirstRows(group.functions, rows_)), group.functions.size()});
    any = true;
  }
  if (!any)
    out.Put(function_ ? "\nIts share has not changed.\n"
                      : "\nNo share has changed.\n");
  if (HasLookalikes(changes, rows_, names_))
    out.Put(
        "\nA name that is listed twice stands for overloads, instances of a "
        "template, or\nanother mangling. --short-names=false tells them "
        "apart.\n");
  if (!changes.lines) return;
  const Selection<LineChange> lines = ChangedLines(*changes.lines, rows_);
  const auto named = [&](size_t i) -> ShareChange {
    const LineChange line = lines.shown.at(i);
    return {line.offset.Text(changes.offset_unit), line.old_count,
            line.new_count, line.old_share, line.new_share};
  };
  PrintTable(out, "Lines that changed", "Offset",
             {{lines.shown.size, named}, lines.count});
}

void ChangeReport::PrintTable(Printer& out, const char* title,
                              const char* last_column,
                              const Selection<ShareChange>& rows) const {
  out.Put(markdown_ ? "\n#### " : "\n", title, ": ", rows.count, "\n");
  if (rows.count == 0) return;
  out.Put(markdown_ ? Cat("\n| Old | New | Change | ", last_column,
                          " |\n|--:|--:|--:|---|\n")
                    : Cat("      Old      New   Change  ", last_column, "\n"));
  for (size_t i = 0; i < rows.shown.size; ++i) {
    const ShareChange row = rows.shown.at(i);
    const std::string before = Percent(row.old_share, 3);
    const std::string after = Percent(row.new_share, 3);
    const std::string change =
        absl::StrFormat("%+.3f", 100 * (row.new_share - row.old_share));
    if (markdown_) {
      out.Put("| ", before, " | ", after, " | ", change, " | ",
              MarkdownCode(names_.Cell(row.name, 0)), " |\n");
    } else {
      const std::string numbers =
          absl::StrFormat(" %8s %8s %8s  ", before, after, change);
      out.Put(numbers, names_.Cell(row.name, numbers.size()), "\n");
    }
  }
}

}  // namespace slimprof::internal::cli
