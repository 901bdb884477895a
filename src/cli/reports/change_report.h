// What `diff` prints, for any kind of profile.
#ifndef SLIMPROF_CLI_REPORTS_CHANGE_REPORT_H_
#define SLIMPROF_CLI_REPORTS_CHANGE_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "cli/framework/printer.h"
#include "cli/reports/name_column.h"
#include "cli/reports/name_search.h"

namespace slimprof::internal::cli {

struct ShareChange {
  std::string name;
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
  // Of one function. Each name is an offset.
  std::optional<std::vector<ShareChange>> lines = {};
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
  void PrintTable(Printer& out, const char* title,
                  const std::vector<ShareChange>& all, bool of_lines) const;

  size_t rows_ = 10;  // Of each group; 0 for all.
  bool json_ = false;
  bool markdown_ = false;
  std::optional<std::string> function_;
  NameColumn names_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_REPORTS_CHANGE_REPORT_H_
