#include "storage/tree_builder.h"

namespace slimprof::internal {
namespace {

// Moves the entries from `first` on to the end of `array`.
template <typename T>
Range MoveTail(std::vector<T>& stack, size_t first, std::vector<T>& array) {
  const size_t begin = array.size();
  for (size_t i = first; i < stack.size(); ++i) array.push_back(stack[i]);
  stack.resize(first);
  return RangeFrom(begin, array);
}

}  // namespace

void TreeBuilder::Start(FunctionTree& tree, NameId name) {
  tree_ = &tree;
  tree.Clear();
  open_.clear();
  records_.clear();
  targets_.clear();
  vtables_.clear();
  Open({}, name);
}

void TreeBuilder::Open(LineLocation call_site, NameId name) {
  open_.push_back(
      {tree_->nodes.size(), records_.size(), targets_.size(), vtables_.size()});
  tree_->nodes.push_back({.call_site = call_site, .name = name});
}

void TreeBuilder::Close() {
  const OpenNode& open = open_.back();
  Node& closing = node();
  closing.size = static_cast<uint32_t>(tree_->nodes.size() - open.index);
  closing.records = MoveTail(records_, open.first_record, tree_->records);
  closing.targets = MoveTail(targets_, open.first_target, tree_->targets);
  closing.vtables = MoveTail(vtables_, open.first_vtable, tree_->vtables);
  open_.pop_back();
}

void TreeBuilder::AddInlinee(LineLocation call_site, const FunctionTree& from,
                             const Node& node) {
  const auto copy = [](auto entries, auto& array) {
    array.insert(array.end(), entries.begin(), entries.end());
    return RangeFrom(array.size() - entries.size(), array);
  };
  const size_t first = tree_->nodes.size();
  for (const Node& original : std::span(&node, node.size)) {
    Node& added = tree_->nodes.emplace_back(original);
    added.records = copy(from.RecordsOf(original), tree_->records);
    added.targets = copy(from.TargetsOf(original), tree_->targets);
    added.vtables = copy(from.VtablesOf(original), tree_->vtables);
  }
  tree_->nodes[first].call_site = call_site;
}

void TreeBuilder::Finish() {
  while (!open_.empty()) Close();
}

}  // namespace slimprof::internal
