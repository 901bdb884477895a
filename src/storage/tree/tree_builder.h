#ifndef SLIMPROF_STORAGE_TREE_TREE_BUILDER_H_
#define SLIMPROF_STORAGE_TREE_TREE_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "slimprof/types.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// Fills a tree from entries in any order. The result is canonical only if they
// came so: see Canonicalize(). Reusable, for one thread.
class TreeBuilder {
 public:
  // Clears `tree`, which must outlive Finish(), and opens its root.
  void Start(FunctionTree& tree, NameId name) {
    tree_ = &tree;
    tree.Clear();
    open_.clear();
    records_.clear();
    targets_.clear();
    vtables_.clear();
    Open({}, name);
  }
  // Opens an inlinee of the innermost open node. The caller keeps depth() at
  // most kMaxInlineDepth + 1.
  void Open(LineLocation call_site, NameId name, uint64_t total = 0) {
    open_.push_back({tree_->nodes.size(), records_.size(), targets_.size(),
                     vtables_.size()});
    Node& opened = tree_->nodes.emplace_back();
    opened.call_site = call_site;
    opened.name = name;
    opened.total = total;
  }
  void Close() {
    const OpenNode& open = open_.back();
    Node& closing = node();
    closing.size = static_cast<uint32_t>(tree_->nodes.size() - open.index);
    MoveTail(records_, open.first_record, tree_->records, closing.records);
    MoveTail(targets_, open.first_target, tree_->targets, closing.targets);
    MoveTail(vtables_, open.first_vtable, tree_->vtables, closing.vtables);
    open_.pop_back();
  }
  // Closes every open node.
  void Finish() {
    while (!open_.empty()) Close();
  }

  // Unlike PackingBuilder, it takes any function.
  static bool declined() { return false; }
  // The number of open nodes.
  size_t depth() const { return open_.size(); }
  // The innermost open node, for its total and metadata; valid until Open().
  Node& node() { return tree_->nodes[open_.back().index]; }

  // These add to the innermost open node. A target needs a record.
  void Add(const Record& record) { records_.push_back(record); }
  void AddTarget(const NamedCount& target) { targets_.push_back(target); }
  void AddVtable(const NamedCount& vtable) { vtables_.push_back(vtable); }
  // Takes the records, checksum and attributes of `from`.
  void AddLinesOf(const FunctionTree& tree, const Node& from) {
    for (const Record& record : tree.RecordsOf(from)) Add(record);
    node().checksum = from.checksum;
    node().attributes = from.attributes;
  }

 private:
  struct OpenNode {
    size_t index;
    size_t first_record;
    size_t first_target;
    size_t first_vtable;
  };

  // Moves the entries from `first` on to the end of `array`.
  template <typename T>
  [[gnu::always_inline]] static void MoveTail(std::vector<T>& stack,
                                              size_t first,
                                              std::vector<T>& array,
                                              Range& range) {
    if (first == stack.size()) return;
    const size_t begin = array.size();
    for (size_t i = first; i < stack.size(); ++i) array.push_back(stack[i]);
    stack.erase(stack.begin() + static_cast<ptrdiff_t>(first), stack.end());
    range = RangeFrom(begin, array);
  }

  FunctionTree* tree_ = nullptr;
  std::vector<OpenNode> open_;
  // The entries of the open nodes, innermost last.
  std::vector<Record> records_;
  std::vector<NamedCount> targets_;
  std::vector<NamedCount> vtables_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_TREE_BUILDER_H_
