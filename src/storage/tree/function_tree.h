// What holds for a FunctionTree, and the helpers that its users share.
#ifndef SLIMPROF_STORAGE_TREE_FUNCTION_TREE_H_
#define SLIMPROF_STORAGE_TREE_FUNCTION_TREE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/counts.h"
#include "names/name_table.h"
#include "slimprof/internal/tree.h"
#include "storage/tree/keys.h"

namespace slimprof::internal {

// The sum of a node's records.
inline WideSum OwnSamples(const FunctionTree& tree, const Node& node) {
  WideSum sum = 0;
  for (const Record& record : tree.RecordsOf(node)) sum += record.count;
  return sum;
}

// How often a node was entered: the count at its first location, where a call
// site wins a tie and counts as `sum_of_inlinees(call_site)` says.
template <typename SumOfInlinees>
uint64_t EstimateEntry(uint64_t total, std::optional<Record> first_record,
                       std::optional<LineLocation> first_call,
                       SumOfInlinees sum_of_inlinees) {
  uint64_t estimate = 0;
  if (first_record && (!first_call || first_record->where < *first_call)) {
    estimate = first_record->count;
  } else if (first_call) {
    estimate = sum_of_inlinees(*first_call);
  }
  return estimate == 0 && total != 0 ? 1 : estimate;
}

// The order of every list of a canonical tree.
class SiteOrder {
 public:
  // Without `names`, any two that differ are in order.
  explicit SiteOrder(const NameTable* names)
      : names_(names), ordered_(names != nullptr && names->ordered()) {}

  std::strong_ordering Compare(LineLocation a, NameId a_name, LineLocation b,
                               NameId b_name) const {
    if (a != b) return Ordinal(a) <=> Ordinal(b);
    if (ordered_ || a_name == b_name) return a_name <=> b_name;
    return names_ != nullptr ? names_->Compare(a_name, b_name)
                             : std::strong_ordering::less;
  }
  std::strong_ordering Compare(const Node& a, const Node& b) const {
    return Compare(a.call_site, a.name, b.call_site, b.name);
  }
  std::strong_ordering Compare(const NamedCount& a, const NamedCount& b) const {
    return Compare(a.where, a.name, b.where, b.name);
  }
  static std::strong_ordering Compare(const Record& a, const Record& b) {
    return Ordinal(a.where) <=> Ordinal(b.where);
  }

  // Whether the node's own four lists are sorted and have no repeats.
  bool Holds(const FunctionTree& tree, const Node& node) const {
    return Ascends(tree.RecordsOf(node)) && Ascends(tree.TargetsOf(node)) &&
           Ascends(tree.VtablesOf(node)) && Ascends(Inlinees(node));
  }

  bool Ascends(const auto& list) const {
    decltype(&std::as_const(*list.begin())) previous = nullptr;
    for (const auto& entry : list) {
      if (previous != nullptr && Compare(*previous, entry) >= 0) return false;
      previous = &entry;
    }
    return true;
  }

 private:
  const NameTable* names_;
  bool ordered_;
};

// For assertions. Without `names`, it checks all that can be told.
bool IsCanonical(const FunctionTree& tree, const NameTable* names = nullptr);

// Takes the entries at `where` off the front of `counts`.
inline std::span<const NamedCount> TakeAt(std::span<const NamedCount>& counts,
                                          LineLocation where) {
  size_t size = 0;
  while (size < counts.size() && counts[size].where == where) ++size;
  const std::span<const NamedCount> taken = counts.first(size);
  counts = counts.subspan(size);
  return taken;
}

// Copies the entries of `node`, which is of `from`, to `to`. Returns the node
// as it would be there.
inline Node CopyEntries(const FunctionTree& from, Node node, FunctionTree& to) {
  const auto copy = [](auto entries, auto& array) {
    const size_t first = array.size();
    for (const auto& entry : entries) array.push_back(entry);
    return RangeFrom(first, array);
  };
  node.records = copy(from.RecordsOf(node), to.records);
  node.targets = copy(from.TargetsOf(node), to.targets);
  node.vtables = copy(from.VtablesOf(node), to.vtables);
  return node;
}

// Appends `nodes`, which are of `from`, with their entries.
void CopyNodes(const FunctionTree& from, std::span<const Node> nodes,
               FunctionTree& to);

// For a node that lies deeper than kMaxInlineDepth.
std::string TooDeepMessage();

// The most entries of one function, so that a Range holds any sum of two.
inline constexpr size_t kMaxTreeEntries = size_t{1} << 30U;

// Everything below the header line, as words that are equal exactly if the
// bodies are. To be compared, functions must take their names from one table.
std::vector<uint64_t> BodyWords(const FunctionTree& tree);

// Whether the bodies, totals and head counts are equal.
bool SameTree(const FunctionTree& a, const FunctionTree& b);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_FUNCTION_TREE_H_
