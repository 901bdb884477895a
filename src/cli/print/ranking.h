// What `top` prints, for any kind of profile.
#ifndef SLIMPROF_CLI_PRINT_RANKING_H_
#define SLIMPROF_CLI_PRINT_RANKING_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/framework/flags.h"
#include "cli/framework/json.h"
#include "cli/framework/printer.h"
#include "cli/shared/report_command.h"
#include "cli/print/name_column.h"
#include "analysis/rows.h"

namespace slimprof::internal::cli {

struct RankedName {
  std::string name;
  uint64_t count;
  double share;
  std::optional<Declaration> place = {};
};

// The keys of a row of JSON that tell which function it is of.
Json NameToJson(const std::string& name,
                const std::optional<Declaration>& place = {});
Json ToJson(const RankedName& row);
Json ToJson(Rows<RankedName> rows);

// `title` heads the column of counts.
void PrintRanking(Printer& out, const NameColumn& names, const char* title,
                  const Rows<RankedName>& rows, bool with_stored_names = false);

// "file.cc:12", without folders.
std::string ShortPlace(const std::string& file, uint32_t line);

struct RankingReport {
  // By name id. A list is empty without its flag.
  struct Matches {
    std::vector<bool> focus;
    std::vector<bool> ignore;
  };

  void Define(Flags& flags);
  absl::Status Prepare(bool to_terminal);
  absl::StatusOr<Matches> Match(const NameTable& table, Console& console) const;
  // Finds the places of `ranking`. JSON begins with the keys of `facts`.
  absl::Status Print(Printer& out, Console& console, const char* title,
                     Json facts, Rows<RankedName> ranking) const;

  size_t rows = 20;  // 0 for all.
  bool folded = false;
  bool json = false;
  Words focus;
  Words ignore;
  NameColumn names;
  BinaryFlags binary;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_RANKING_H_
