#ifndef SLIMPROF_STORAGE_TREE_PACKING_BUILDER_H_
#define SLIMPROF_STORAGE_TREE_PACKING_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "storage/tree/node_packer.h"

namespace slimprof::internal {

// Takes the same calls as TreeBuilder, but packs each node as it closes, so no
// tree is built. It declines a function whose records or inlinees are not
// sorted, that repeats an entry, or that has vtable counts. The caller then
// starts again with a TreeBuilder. Reusable, for one thread.
class PackingBuilder {
 public:
  struct OpenNode {
    NodePacker::OpenNodes::Marks marks;
    NodeHash hash;
    LineLocation call_site;
    NameId name;
    uint64_t total;
    uint64_t checksum = 0;
    uint32_t attributes = 0;
    NameId last_callee = kNoName;
    uint64_t last_call_site = 0;
    uint64_t least_record = 0;
  };

  // `names` must outlive the builder.
  explicit PackingBuilder(const NameTable& names) : order_(&names) {}

  // Opens the root. `packer` must outlive Finish().
  void Start(NodePacker& packer, NameId name, uint64_t total);
  [[gnu::always_inline]] void Open(LineLocation call_site, NameId name,
                                   uint64_t total) {
    OpenNode& caller = node();
    if (Ordinal(call_site) <= caller.last_call_site &&
        caller.last_callee != kNoName) [[unlikely]] {
      declined_ |= order_.Compare(LocationOf(caller.last_call_site),
                                  caller.last_callee, call_site, name) >= 0;
    }
    caller.last_call_site = Ordinal(call_site);
    caller.last_callee = name;
    open_.push_back(
        {stacks_->Mark(), NodeHash(name, total), call_site, name, total});
  }
  [[gnu::always_inline]] void Close() {
    OpenNode& closing = node();
    if (stacks_->targets.size > closing.marks.targets + 1)
      SortTargets(closing.marks.targets);
    NodeContents contents =
        stacks_->Take(closing.marks, closing.name, closing.total);
    contents.checksum = closing.checksum;
    contents.attributes = closing.attributes;
    if (contents.attributes != 0) closing.hash.Add({}, contents.attributes);
    const PlacedInlinee placed{
        closing.call_site,
        declined_ ? 0 : packer_->PlaceNode(contents, closing.hash)};
    open_.pop_back();
    *stacks_->inlinees.Push(1) = placed;
    if (!open_.empty()) node().hash.Add(placed.where, placed.offset);
  }
  // Closes every open node, and returns the root's offset unless it declined.
  std::optional<uint32_t> Finish();

  bool declined() const { return declined_; }
  size_t depth() const { return open_.size(); }
  OpenNode& node() { return open_.back(); }

  [[gnu::always_inline]] void Add(const Record& record) {
    OpenNode& open = node();
    if (Ordinal(record.where) < open.least_record) [[unlikely]]
      declined_ = true;
    open.least_record = Ordinal(record.where) + 1;
    open.hash.Add(record.where, record.count);
    *stacks_->records.Push(1) = record;
  }
  void AddTarget(const NamedCount& target) {
    *stacks_->targets.Push(1) = target;
  }
  void AddVtable(const NamedCount& /*vtable*/) { declined_ = true; }

 private:
  void SortTargets(size_t first);

  SiteOrder order_;
  NodePacker* packer_ = nullptr;
  NodePacker::OpenNodes* stacks_ = nullptr;
  std::vector<OpenNode> open_;
  bool declined_ = false;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_PACKING_BUILDER_H_
