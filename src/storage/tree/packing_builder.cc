#include "storage/tree/packing_builder.h"

#include <algorithm>
#include <span>

namespace slimprof::internal {

void PackingBuilder::Start(NodePacker& packer, NameId name, uint64_t total) {
  packer_ = &packer;
  stacks_ = &packer.StartNodes();
  declined_ = false;
  open_.assign(1, {stacks_->Mark(), NodeHash(name, total), {}, name, total});
}

bool PackingBuilder::Before(NameId a, NameId b) const {
  return CompareNames(names_.Get(a), names_.Get(b)) < 0;
}

void PackingBuilder::SortTargets(size_t first) {
  const auto targets = std::span(stacks_->targets.items)
                           .subspan(first, stacks_->targets.size - first);
  const auto before = [this](const NamedCount& a, const NamedCount& b) {
    return a.where != b.where ? a.where < b.where : Before(a.name, b.name);
  };
  std::ranges::sort(targets, before);
  declined_ |= std::ranges::adjacent_find(
                   targets, [](const NamedCount& a, const NamedCount& b) {
                     return a.where == b.where && a.name == b.name;
                   }) != targets.end();
}

std::optional<uint32_t> PackingBuilder::Finish() {
  while (!open_.empty()) Close();
  if (declined_) return std::nullopt;
  return stacks_->inlinees.items[0].offset;
}

}  // namespace slimprof::internal
