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

void PackingBuilder::Close() {
  OpenNode& closing = node();
  if (stacks_->targets.size > closing.marks.targets + 1)
    SortTargets(closing.marks.targets);
  NodeParts parts = stacks_->Take(closing.marks, closing.name, closing.total);
  parts.checksum = closing.checksum;
  parts.attributes = closing.attributes;
  if (parts.attributes != 0) closing.hash.Add({}, parts.attributes);
  const PlacedInlinee placed{
      closing.call_site,
      declined_ ? 0 : packer_->PlaceNode(parts, closing.hash)};
  open_.pop_back();
  *stacks_->inlinees.Push(1) = placed;
  if (!open_.empty()) node().hash.Add(placed.where, placed.offset);
}

std::optional<uint32_t> PackingBuilder::Finish() {
  while (!open_.empty()) Close();
  if (declined_) return std::nullopt;
  return stacks_->inlinees.items[0].offset;
}

}  // namespace slimprof::internal
