// Samples by function name, and the stacks that count towards them.
#ifndef SLIMPROF_OPS_TALLY_H_
#define SLIMPROF_OPS_TALLY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/counts.h"
#include "names/name_merge.h"
#include "slimprof/compare.h"
#include "slimprof/inspect.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// Its samples are in the top-level function of its name as well.
inline bool IsDuplicate(const Node& inlinee) {
  return (inlinee.attributes & kDuplicatedIntoBase) != 0;
}

// Takes all the ids of a name to one of them, since a file's table may repeat a
// name. Keys and contexts are free of such repeats, but inlinees are not.
NameMap UniteIds(const NameTable& names);

// Chooses samples by the callers and inlinees that lead to them.
struct StackFilter {
  // What a frame does to a stack. The largest of a stack decides.
  enum Effect : uint8_t { kNothing, kKeep, kDrop };

  bool KeepsAll() const { return initial == kKeep && by_name.empty(); }
  Effect Through(Effect outer, NameId frame) const {
    return by_name.empty() ? outer : std::max(outer, by_name[Index(frame)]);
  }

  Effect initial = kKeep;
  std::vector<Effect> by_name = {};  // Empty if no name has any.
};

// A collector of the samples of each name.
class Tally {
 public:
  enum class Measure : uint8_t {
    kTotal,  // As stored.
    kOwnLines,
    kAllLines,  // Those of its inlinees too.
  };
  // Which inlined copies are added up.
  enum class Copies : uint8_t {
    kNone,
    kOfEntries,  // Of the functions that have an entry too.
    kSampled,
    kAll,
  };
  struct Sums {
    WideSum both() const { return entries.value() + copies.value(); }

    NameId name = kNoName;
    StoredSum entries = {};  // At the top level, in any context.
    StoredSum copies = {};   // Inlined.
  };

  // `source` and `filter` must outlive it.
  Tally(const FunctionSource& source, Measure measure, Copies copies,
        const StackFilter* filter = nullptr);

  void Add(size_t function, const FunctionTree& tree);
  void Add(const Tally& other);

  // In no particular order.
  const std::vector<Sums>& rows() const { return rows_; }
  Sums Of(NameId name) const;
  // All top-level totals, or all lines, whatever the filter says.
  WideSum whole() const { return whole_; }

 private:
  // Returns what the filter leaves of the node with its inlinees.
  WideSum AddNode(const FunctionTree& tree, const Node& node,
                  StackFilter::Effect effect);

  Sums& RowOf(NameId name);

  const FunctionSource* source_;
  Measure measure_;
  Copies copies_;
  const StackFilter* filter_;
  std::shared_ptr<const NameMap> united_;
  // By name. The samples of a recursive copy are among those of the outer one.
  std::vector<bool> enclosing_;
  std::vector<ContextFrame> frames_;
  std::vector<Sums> rows_;
  std::vector<uint32_t> row_after_;  // By name; 0 if it has none.
  WideSum whole_ = 0;
};

// CompareProfiles(), and in the same pass the samples on the lines of each
// name.
struct TalliedComparison {
  Overlap overlap;
  SourcePtr both;              // Has the names of the tallies.
  std::vector<Tally> tallies;  // Of the base, and of the test.
  double similarity;           // As that of ProfileDiff.
};
absl::StatusOr<TalliedComparison> CompareOwnLines(const Profile& base,
                                                  const Profile& test,
                                                  int threads);

// RankFunctions() and ForEachStack(), for the samples that `filter` keeps.
absl::StatusOr<Ranking> Rank(const FunctionSource& source,
                             const RankOptions& options,
                             const StackFilter& filter);
absl::Status VisitStacks(const FunctionSource& source,
                         const StackFilter& filter,
                         absl::FunctionRef<std::string(const Name&)> make_label,
                         StackVisitor visit);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_TALLY_H_
