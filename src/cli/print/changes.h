// What `diff` prints, for any kind of profile.
#ifndef SLIMPROF_CLI_PRINT_CHANGES_H_
#define SLIMPROF_CLI_PRINT_CHANGES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "cli/framework/printer.h"
#include "cli/print/name_column.h"
#include "analysis/name_search.h"
#include "cli/reports/offset.h"
#include "analysis/rows.h"

namespace slimprof::internal::cli {

struct ShareChange {
  std::string name;
  uint64_t old_count = 0;
  uint64_t new_count = 0;
  double old_share = 0;
  double new_share = 0;
};

struct LineChange {
  Offset offset;
  uint64_t old_count = 0;
  uint64_t new_count = 0;
  double old_share = 0;
  double new_share = 0;
};

// Puts the largest change of share first, and equal ones by name.
void SortByChange(std::vector<ShareChange>& changes);

struct ShareChanges {
  struct Group {
    const char* key;
    const char* title;
    std::vector<ShareChange> functions = {};  // The largest change first.
    bool shown_if_empty = true;
  };

  double similarity = 0;
  uint64_t old_functions = 0;
  uint64_t new_functions = 0;
  const char* unit = "Samples";
  uint64_t old_total = 0;
  uint64_t new_total = 0;
  std::vector<Group> groups = {};
  // Of one function, whether they have changed or not.
  std::optional<Rows<LineChange>> lines = {};
  OffsetUnit offset_unit = OffsetUnit::kLine;
};

// Drops the rows of other functions, unless there are no `functions`.
void KeepOnly(const std::vector<FoundName>& functions, ShareChanges& changes);

class ChangeReport {
 public:
  void Define(Flags& flags);
  absl::Status Prepare(bool to_terminal);
  // The functions that --function asks for. None without the flag.
  absl::StatusOr<std::vector<FoundName>> Choose(
      const Words& paths, const NameSources& sources) const;
  void Print(Printer& out, const ShareChanges& changes) const;

 private:
  void PrintTable(Printer& out, const char* title, const char* last_column,
                  const Selection<ShareChange>& rows) const;

  size_t rows_ = 10;  // Of each group; 0 for all.
  bool json_ = false;
  bool markdown_ = false;
  std::optional<std::string> function_;
  NameColumn names_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_CHANGES_H_
