// The text and the JSON of top, peek, diff and check.
#ifndef SLIMPROF_CLI_PRINT_REPORTS_H_
#define SLIMPROF_CLI_PRINT_REPORTS_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "analysis/census.h"
#include "analysis/gates.h"
#include "analysis/rows.h"
#include "analysis/search/name_search.h"
#include "cli/framework/console.h"
#include "cli/framework/json.h"
#include "cli/framework/printer.h"
#include "cli/print/name_column.h"

namespace slimprof::internal::cli {

struct ReportStyle {
  size_t limit = 0;  // The most rows of each list.
  bool json = false;
  bool markdown = false;  // Only `diff` has it.
  NameColumn names = {};
};

// A function in a ranking.
struct RankedName {
  std::string name;
  uint64_t count;
  double share;
  Place start = {};
};

// Pieces that several reports share, in ranking.cc.

// "+4", "#4" or "no line".
std::string OffsetText(Offset offset, OffsetUnit unit);
// "file.cc:12", without folders.
std::string ShortPlace(const Place& place);
Json ToJson(Offset offset);
// The keys of a row that name its function, and the place where that begins.
Json NameToJson(const std::string& name, const Place& start = {});
Json ToJson(const RankedName& row);
// Sets `key` to the rows, and "`key`_count" to their number before the limit.
template <typename Row>
void SetList(Json& json, std::string_view key, const Rows<Row>& rows,
             auto to_json) {
  json.Set(Cat(key, "_count"), rows.size_before_limit);
  json.Set(key,
           Json::Streamed(rows.size,
                          analysis::Transform(rows, std::move(to_json)).at));
}

// `title` heads the column of counts.
void PrintRanking(Printer& out, const NameColumn& names, const char* title,
                  const Rows<RankedName>& rows, bool with_stored_names = false);
// The functions that a query has found, if it is not exactly one.
void PrintMatches(Printer& out, const ReportStyle& style,
                  const Rows<RankedName>& matches);
// The error for a query that has found nothing in the profiles `paths`.
absl::Status NoSuchFunction(const std::string& paths, const std::string& query,
                            const analysis::SearchScope& scope,
                            const Words& nearest);

void PrintFunctionReport(Printer& out, const ReportStyle& style,
                         const FunctionReport& report);

// `is_selection` tells whether only some functions were asked for.
void PrintChanges(Printer& out, const ReportStyle& style,
                  const Changes& changes, bool is_selection);

// What `check` has found in one file.
struct CheckResult {
  analysis::Soundness file = {};
  bool is_instr = false;
  std::optional<Census> census = {};  // Of a sound sample profile.
  Binary binary = {};
  std::optional<Fit> fit = {};
  std::string baseline_path = {};
  std::optional<analysis::Drift> drift = {};
};

void PrintCheckResult(Printer& out, const ReportStyle& style,
                      const CheckResult& result);
// For several instrumentation profiles. `ok` is the verdict on all.
void PrintCheckedFiles(Printer& out, const ReportStyle& style,
                       std::span<const analysis::Soundness> files, bool ok);
Json ToJson(const Census& census);
// The error for the profile `path`. `more` ends its message.
absl::Status BreachError(const std::string& path, analysis::Breach breach,
                         const char* more);
std::string CauseMessage(const Fit::Cause& cause);
// Writes the renames as `merge -r` reads them, and notes what was left out.
absl::Status WriteRemapping(const std::string& path, const Fit& fit,
                            Console& console);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_REPORTS_H_
