// Unites name tables into one packed table, by merging them in name order.
#ifndef SLIMPROF_NAMES_NAME_MERGE_H_
#define SLIMPROF_NAMES_NAME_MERGE_H_

#include <cassert>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "names/name_table.h"

namespace slimprof::internal {

// Takes the ids of one table to those of another.
struct NameMap {
  std::vector<NameId> ids = {};  // Empty if no id changes.
  // Whether distinct names stay distinct and in order.
  bool keeps_order = true;

  NameId operator()(NameId id) const {
    assert(ids.empty() || Index(id) < ids.size());
    return ids.empty() ? id : ids[Index(id)];
  }
};

struct MergedNames {
  std::shared_ptr<const NameTable> names;  // Ordered, and never changes.
  std::vector<NameMap> maps;               // One for each table.
};

// A GUID becomes its string if any table has that. A lone table that is already
// packed is shared, not copied.
absl::StatusOr<MergedNames> MergeNameTables(
    std::span<const std::shared_ptr<const NameTable>> tables, int threads = 1);

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_NAME_MERGE_H_
