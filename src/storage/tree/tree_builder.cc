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

void TreeBuilder::Finish() {
  while (!open_.empty()) Close();
}

}  // namespace slimprof::internal
