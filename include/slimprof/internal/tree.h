// Internal: no part of the API, and free to change.
//
// One top-level function with its inlinees, in flat arrays that are reused from
// function to function. It is what readers, backends, operations and writers
// hand one another, so none of them knows the others.
//
// A tree is canonical unless its producer says otherwise: every list is sorted
// by location, then by name (never by id), and has no duplicates. Each call
// target's location has a record, and depth is at most kMaxInlineDepth.
#ifndef SLIMPROF_INTERNAL_TREE_H_
#define SLIMPROF_INTERNAL_TREE_H_

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slimprof/internal/name_id.h"
#include "slimprof/types.h"

namespace slimprof::internal {

// One integer that orders as the location does.
constexpr uint64_t Ordinal(LineLocation where) {
  return uint64_t{where.line} << 32U | where.discriminator;
}

constexpr LineLocation LocationOf(uint64_t ordinal) {
  return {static_cast<uint32_t>(ordinal >> 32U),
          static_cast<uint32_t>(ordinal)};
}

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

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_TREE_H_
