// What `top` and `diff` print, for any kind of profile.
#ifndef SLIMPROF_CLI_REPORTS_SHARE_REPORTS_H_
#define SLIMPROF_CLI_REPORTS_SHARE_REPORTS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cli/framework/flags.h"
#include "cli/framework/json.h"
#include "cli/framework/printer.h"
#include "cli/reports/name_column.h"

namespace slimprof::internal::cli {

struct RankedName {
  std::string name;
  uint64_t count;
  double share;
};

struct RankingReport {
  void Define(Flags& flags);
  // `title` heads the column of counts. JSON begins with the keys of `facts`.
  void Print(Printer& out, const char* title, Json facts,
             std::span<const RankedName> ranking) const;

  size_t rows = 20;  // 0 for all.
  bool folded = false;
  bool json = false;
  NameColumn names;
};

struct ShareChange {
  std::string name;
  uint64_t old_count = 0;
  uint64_t new_count = 0;
  double old_share = 0;
  double new_share = 0;
};

struct ShareChanges {
  struct Group {
    const char* key;
    const char* title;
    std::vector<ShareChange> functions = {};  // The largest change first.
  };

  double similarity = 0;
  uint64_t old_functions = 0;
  uint64_t new_functions = 0;
  const char* unit = "Samples";
  uint64_t old_total = 0;
  uint64_t new_total = 0;
  std::vector<Group> groups = {};
};

struct ChangeReport {
  void Define(Flags& flags);
  void Print(Printer& out, const ShareChanges& changes) const;

  size_t rows = 10;  // Of each group; 0 for all.
  bool json = false;
  NameColumn names;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_REPORTS_SHARE_REPORTS_H_
