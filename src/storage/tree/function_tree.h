// One top-level function with its inlinees, in flat arrays that are reused from
// function to function. It is what readers, backends, operations and writers
// hand one another, so none of them knows the others.
//
// A tree is canonical unless its producer says otherwise: every list is sorted
// by location, then by name (never by id), and has no duplicates. Each call
// target's location has a record, and depth is at most kMaxInlineDepth.
#ifndef SLIMPROF_STORAGE_TREE_FUNCTION_TREE_H_
#define SLIMPROF_STORAGE_TREE_FUNCTION_TREE_H_

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/counts.h"
#include "names/name_table.h"
#include "slimprof/types.h"
#include "storage/tree/keys.h"

namespace slimprof::internal {

struct Record {
  LineLocation where;
  uint64_t count = 0;

  friend bool operator==(const Record&, const Record&) = default;
};
static_assert(sizeof(Record) == 16);

// A call target or a vtable count. Most records have none, so they live apart.
struct NamedCount {
  LineLocation where;
  NameId name = kNoName;
  uint64_t count = 0;

  friend bool operator==(const NamedCount&, const NamedCount&) = default;
};

// Positions in one of a tree's arrays.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;

  size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
};

// The range from `begin` to the end of `array`.
template <typename T>
Range RangeFrom(size_t begin, const std::vector<T>& array) {
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(array.size())};
}

struct Node {
  LineLocation call_site = {};  // In the enclosing node; zero for the root.
  NameId name = kNoName;
  // The nodes of this subtree, itself included. Its first inlinee is the next
  // node, and its next sibling is `size` further on.
  uint32_t size = 1;
  uint64_t total = 0;
  uint64_t checksum = 0;
  uint32_t attributes = 0;
  Range records = {};
  Range targets = {};
  Range vtables = {};
};
static_assert(sizeof(Node) == 64);

// The direct inlinees of a node of a tree, for a range-based for.
class Inlinees {
 public:
  struct Iterator {
    const Node* node;

    const Node& operator*() const { return *node; }
    void operator++() { node += node->size; }
    friend bool operator==(Iterator, Iterator) = default;
  };

  explicit Inlinees(const Node& parent) : parent_(&parent) {}

  Iterator begin() const { return {parent_ + 1}; }
  Iterator end() const { return {parent_ + parent_->size}; }
  size_t Count() const {
    size_t count = 0;
    for (Iterator i = begin(); i != end(); ++i) ++count;
    return count;
  }

 private:
  const Node* parent_;
};

struct FunctionTree {
  uint64_t head = 0;
  std::vector<Node> nodes;  // In pre-order.
  // Each entry belongs to one node, but the nodes' ranges come in any order.
  std::vector<Record> records;
  std::vector<NamedCount> targets;
  std::vector<NamedCount> vtables;

  const Node& root() const { return nodes.front(); }
  std::span<const Record> RecordsOf(const Node& node) const {
    return {records.data() + node.records.begin, node.records.size()};
  }
  std::span<const NamedCount> TargetsOf(const Node& node) const {
    return {targets.data() + node.targets.begin, node.targets.size()};
  }
  std::span<const NamedCount> VtablesOf(const Node& node) const {
    return {vtables.data() + node.vtables.begin, node.vtables.size()};
  }

  // The sum of a node's records.
  WideSum OwnSamples(const Node& node) const {
    WideSum sum = 0;
    for (const Record& record : RecordsOf(node)) sum += record.count;
    return sum;
  }
  // The levels of inlining below the root.
  size_t Depth() const;
  size_t EntryCount() const {
    return nodes.size() + records.size() + targets.size() + vtables.size();
  }

  void Clear() {
    head = 0;
    nodes.clear();
    records.clear();
    targets.clear();
    vtables.clear();
  }

  // Calls `visit(NameId&)` for every use of a name.
  template <typename Visit>
  void ForEachName(Visit visit) {
    for (Node& node : nodes) visit(node.name);
    for (NamedCount& target : targets) visit(target.name);
    for (NamedCount& vtable : vtables) visit(vtable.name);
  }

  // Moves the tree to another table. It stays canonical if the map keeps names
  // distinct and in order. An empty map changes nothing.
  void MapNames(std::span<const NameId> name_map) {
    if (name_map.empty()) return;
    ForEachName([name_map](NameId& name) {
      assert(Index(name) < name_map.size());
      name = name_map[Index(name)];
    });
  }

  // Puts each record's call targets in the order of every output: by count
  // descending, then by name. The tree is then no longer canonical.
  void SortTargetsForOutput();

  // As FunctionSamples::EntryEstimate(), but blind to the head count.
  uint64_t EntryEstimate(const Node& node) const;
};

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

// For a node that lies deeper than kMaxInlineDepth.
std::string TooDeepMessage();

// The most entries of one function, so that a Range holds any sum of two.
inline constexpr size_t kMaxTreeEntries = size_t{1} << 30U;

// Everything below the header line, as words that are equal exactly if the
// bodies are. These two are for functions whose names come from one table.
std::vector<uint64_t> BodyWords(const FunctionTree& tree);

// Whether the bodies, totals and head counts are equal.
bool SameTree(const FunctionTree& a, const FunctionTree& b);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_FUNCTION_TREE_H_
