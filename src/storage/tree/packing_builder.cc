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

void PackingBuilder::SortTargets(size_t first) {
  const auto targets = std::span(stacks_->targets.items)
                           .subspan(first, stacks_->targets.size - first);
  std::ranges::sort(targets, [this](const NamedCount& a, const NamedCount& b) {
    return order_.Compare(a, b) < 0;
  });
  declined_ |= !order_.Ascends(targets);
}

std::optional<uint32_t> PackingBuilder::Finish() {
  while (!open_.empty()) Close();
  if (declined_) return std::nullopt;
  return stacks_->inlinees.items[0].offset;
}

}  // namespace slimprof::internal
