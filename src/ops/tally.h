// Samples by function name, and the stacks that count towards them.
#ifndef SLIMPROF_OPS_TALLY_H_
#define SLIMPROF_OPS_TALLY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/counts.h"
#include "names/name_merge.h"
#include "slimprof/inspect.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// Whether the samples of `inlinee` are also in the top-level function of its
// name, so that a sum must leave them out.
inline bool IsDuplicate(const Node& inlinee) {
  return (inlinee.attributes & kDuplicatedIntoBase) != 0;
}

// Visits each node of `tree` that is not, and is not within, such a duplicate.
void ForEachCountedNode(const FunctionTree& tree, auto visit) {
  for (size_t i = 0; i < tree.nodes.size();) {
    const Node& node = tree.nodes[i];
    const bool counts = i == 0 || !IsDuplicate(node);
    if (counts) visit(node);
    i += counts ? 1 : node.size;
  }
}

// Maps all the ids of a name to one of them, since a file's table may repeat a
// name. Keys and contexts are free of such repeats, but inlinees are not.
NameMap UniteIds(const NameTable& names);

// A StackFilter with its answers for the names of one table.
class FrameFilter {
 public:
  // What a frame does to a stack. The largest of a stack decides.
  enum Effect : uint8_t { kNothing, kKeep, kDrop };

  FrameFilter(const StackFilter& filter, const NameTable& names);

  bool KeepsAll() const { return initial_ == kKeep && by_name_.empty(); }
  // The effect of a stack without frames.
  Effect initial() const { return initial_; }
  Effect Through(Effect outer, NameId frame) const {
    return by_name_.empty() ? outer : std::max(outer, by_name_[Index(frame)]);
  }

 private:
  Effect initial_;
  std::vector<Effect> by_name_;  // Empty if the filter has no predicate.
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
    kOfEntries,  // Of the functions that are at the top level too.
    kSampled,    // All, but a name without samples gets no row.
    kAll,
  };
  struct Sums {
    WideSum both() const { return entries.value() + copies.value(); }

    NameId name = kNoName;
    StoredSum entries = {};  // At the top level, in any context.
    StoredSum copies = {};   // Inlined.
  };

  // `source` and `filter` must outlive the tally.
  Tally(const FunctionSource& source, Measure measure, Copies copies,
        const FrameFilter* filter = nullptr);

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
                  FrameFilter::Effect effect);

  Sums& RowOf(NameId name);

  const FunctionSource* source_;
  Measure measure_;
  Copies copies_;
  const FrameFilter* filter_;
  std::shared_ptr<const NameMap> united_;
  // By name id, whether the current node is inlined into that function. The
  // samples of such a recursive copy are among those of the outer one.
  std::vector<bool> enclosing_;
  std::vector<ContextFrame> frames_;
  std::vector<Sums> rows_;
  // By name id: the index of its row plus one, or 0 if it has no row.
  std::vector<uint32_t> row_numbers_;
  WideSum whole_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_TALLY_H_
