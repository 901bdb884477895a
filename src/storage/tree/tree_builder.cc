#include "storage/tree/tree_builder.h"

namespace slimprof::internal {

void TreeBuilder::Start(FunctionTree& tree, NameId name) {
  tree_ = &tree;
  tree.Clear();
  open_.clear();
  records_.clear();
  targets_.clear();
  vtables_.clear();
  Open({}, name);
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
