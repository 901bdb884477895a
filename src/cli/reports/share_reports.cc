#include "cli/reports/share_reports.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"

namespace slimprof::internal::cli {
namespace {

std::span<const ShareChange> Listed(const ShareChanges::Group& group,
                                    size_t rows) {
  const std::span<const ShareChange> all = group.functions;
  return rows == 0 ? all : all.first(std::min(rows, all.size()));
}

Json ToJson(const ShareChanges& changes, size_t rows) {
  Json json = {{"similarity", changes.similarity},
               {"old_functions", changes.old_functions},
               {"new_functions", changes.new_functions},
               {"old_samples", changes.old_total},
               {"new_samples", changes.new_total}};
  for (const ShareChanges::Group& group : changes.groups) {
    json[Cat(group.key, "_count")] = group.functions.size();
    Json& list = json[group.key] = Json::array();
    for (const ShareChange& function : Listed(group, rows)) {
      list.push_back({{"name", function.name},
                      {"demangled", Demangle(function.name)},
                      {"old_samples", function.old_count},
                      {"new_samples", function.new_count},
                      {"old_share", function.old_share},
                      {"new_share", function.new_share}});
    }
  }
  return json;
}

}  // namespace

void RankingReport::Define(Flags& flags) {
  flags.Add("n|top=N", &rows, "How many to list; 0 for all (20)");
  flags.Add("folded", &folded, "Print all inline stacks, for flame graphs");
  flags.Add("json", &json, "Print JSON");
  names.Define(flags);
}

void RankingReport::Print(Printer& out, const char* title, Json facts,
                          std::span<const RankedName> ranking) const {
  if (json) {
    Json& functions = facts["functions"] = Json::array();
    for (const auto& [name, count, share] : ranking) {
      functions.push_back({{"name", name},
                           {"demangled", Demangle(name)},
                           {"samples", count},
                           {"share", share}});
    }
    return out.Put(Dump(facts), "\n");
  }
  const size_t digits = ranking.empty() ? 0 : Cat(ranking[0].count).size();
  const int width = static_cast<int>(std::max<size_t>(digits, 7));
  out.Put(absl::StrFormat("%*s %7s  Function\n", width, title, "Share"));
  for (const auto& [name, count, share] : ranking) {
    const std::string numbers =
        absl::StrFormat("%*d %7s  ", width, count, Percent(share));
    out.Put(numbers, names.Cell(name, numbers.size()), "\n");
  }
}

void ChangeReport::Define(Flags& flags) {
  flags.Add("n|top=N", &rows, "How many of each kind to list; 0 for all (10)");
  flags.Add("json", &json, "Print JSON");
  names.Define(flags);
}

void ChangeReport::Print(Printer& out, const ShareChanges& changes) const {
  if (json) return out.Put(Dump(ToJson(changes, rows)), "\n");
  out.Put("Similarity  ", Percent(changes.similarity, 3), "\n");
  out.Put("Functions   ", changes.old_functions, " -> ", changes.new_functions,
          "\n");
  out.PutRow({{0, changes.unit},
              {12, Cat(changes.old_total, " -> ", changes.new_total)}});
  for (const ShareChanges::Group& group : changes.groups) {
    out.Put("\n", group.title, ": ", group.functions.size(), "\n");
    if (!group.functions.empty())
      out.Put("      Old      New   Change  Function\n");
    for (const ShareChange& function : Listed(group, rows)) {
      const std::string numbers =
          absl::StrFormat(" %8s %8s %+8.3f  ", Percent(function.old_share, 3),
                          Percent(function.new_share, 3),
                          100 * (function.new_share - function.old_share));
      out.Put(numbers, names.Cell(function.name, numbers.size()), "\n");
    }
  }
}

}  // namespace slimprof::internal::cli
