#include "cli/print/ranking.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "cli/reports/name_filter.h"

namespace slimprof::internal::cli {

Json NameToJson(const std::string& name,
                const std::optional<Declaration>& place) {
  Json json = {{"name", name}, {"demangled", Demangle(name)}};
  if (place) json.Update({{"file", place->file}, {"line", place->line}});
  return json;
}

Json ToJson(const RankedName& row) {
  Json json = NameToJson(row.name, row.place);
  json.Set("samples", row.count);
  json.Set("share", row.share);
  return json;
}

Json ToJson(Rows<RankedName> rows) {
  return JsonOfRows(std::move(rows),
                    [](const RankedName& row) { return ToJson(row); });
}

std::string ShortPlace(const std::string& file, uint32_t line) {
  return Cat(Visible(file.substr(file.rfind('/') + 1)), ":", line);
}

void PrintRanking(Printer& out, const NameColumn& names, const char* title,
                  const Rows<RankedName>& rows, bool with_stored_names) {
  const size_t digits = rows.size == 0 ? 0 : Cat(rows.at(0).count).size();
  const int width = static_cast<int>(std::max<size_t>(digits, 7));
  out.Put(absl::StrFormat("%*s %7s  Function\n", width, title, "Share"));
  for (size_t i = 0; i < rows.size; ++i) {
    const auto [name, count, share, place] = rows.at(i);
    const std::string numbers =
        absl::StrFormat("%*d %7s  ", width, count, Percent(share));
    const std::string where =
        place ? "  " + ShortPlace(place->file, place->line) : "";
    out.Put(numbers, names.Cell(name, numbers.size() + where.size()), where,
            "\n");
    if (with_stored_names && names.Readable(name) != name)
      out.Put("    ", Visible(name), "\n");
  }
}

void RankingReport::Define(Flags& flags) {
  flags.Add("n|top=N", &rows, "How many to list; 0 for all (20)");
  flags.Add("focus=REGEX", &focus,
            "Keep only the stacks that have such a function");
  flags.Add("ignore=REGEX", &ignore,
            "Drop the stacks that have such a function");
  flags.Add("folded", &folded, "Print all inline stacks, for flame graphs");
  flags.Add("json", &json, "Print JSON");
  binary.Define(flags);
  names.Define(flags);
}

absl::Status RankingReport::Prepare(bool to_terminal) {
  if (folded && json)
    return InvalidArgument("give --folded or --json, not both");
  if (to_terminal) names.FitTerminal();
  return binary.Open();
}

absl::StatusOr<RankingReport::Matches> RankingReport::Match(
    const NameTable& table, Console& console) const {
  Matches all;
  for (const auto& [flag, patterns, any] :
       {std::tuple("--focus", &focus, &all.focus),
        {"--ignore", &ignore, &all.ignore}}) {
    for (const std::string& pattern : *patterns) {
      ASSIGN_OR_RETURN(
          const std::vector<bool> matched,
          MatchNames(flag, pattern, table, binary, names.demangles(), console));
      any->resize(table.size());
      for (size_t i = 0; i < matched.size(); ++i)
        (*any)[i] = (*any)[i] || matched[i];
    }
  }
  return all;
}

absl::Status RankingReport::Print(Printer& out, Console& console,
                                  const char* title, Json facts,
                                  Rows<RankedName> ranking) const {
  // Damage in the program is found before any output.
  std::vector<std::optional<Declaration>> places;
  if (binary.get() != nullptr) {
    for (size_t i = 0; i < ranking.size; ++i)
      places.push_back(binary.Locate(ranking.at(i).name));
    ranking.at = [&places, at = std::move(ranking.at)](size_t i) {
      RankedName row = at(i);
      row.place = places[i];
      return row;
    };
  }
  RETURN_IF_ERROR(binary.Finish(console));
  if (json) {
    facts.Set("functions", ToJson(std::move(ranking)));
    facts.Print(out);
  } else {
    PrintRanking(out, names, title, ranking);
  }
  return out.Commit();
}

}  // namespace slimprof::internal::cli
