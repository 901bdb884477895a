#include "storage/tree/node_packer.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
#include <utility>

#include "base/errors.h"

namespace slimprof::internal {
namespace {

constexpr size_t kFirstSlots = 256;
constexpr size_t kMaxSlots = size_t{1} << 14U;
constexpr size_t kMaxBlockBytes = 0xffffff00;

}  // namespace

NodePacker::NodePacker(unsigned name_bits)
    : name_bits_(name_bits), seen_(kFirstSlots) {}

bool NodePacker::CanHold(const NodeContents& node) const {
  const auto fits = [this](const auto& entry) {
    return entry.name != kNoName &&
           uint64_t{Index(entry.name)} >> name_bits_ == 0;
  };
  return fits(node) && std::ranges::all_of(node.targets, fits) &&
         std::ranges::all_of(node.vtables, fits) &&
         std::ranges::all_of(node.inlinees, [this](PlacedInlinee inlinee) {
           return inlinee.offset < block_.size();
         });
}

inline void NodePacker::Remember(Seen seen) {
  if (++remembered_ > seen_.size() / 2 && seen_.size() < kMaxSlots)
      [[unlikely]] {
    const std::vector<Seen> old =
        std::exchange(seen_, std::vector<Seen>(4 * seen_.size()));
    for (const Seen& entry : old) {
      if (entry.hash != 0) seen_[entry.hash & (seen_.size() - 1)] = entry;
    }
  }
  seen_[seen.hash & (seen_.size() - 1)] = seen;
}

uint32_t NodePacker::PlaceNode(const NodeContents& node, NodeHash node_hash) {
  const uint32_t hash = node_hash.nonzero();
  uint8_t* const out = Reserve(node);
  const Seen seen = seen_[hash & (seen_.size() - 1)];
  const auto offset = static_cast<uint32_t>(block_.size());
  // The first turn tries the match. Choosing `at` without a branch lets the
  // writing begin while the slot is still on its way from memory.
  for (uint32_t at = seen.hash == hash ? seen.offset : offset;; at = offset) {
    const WrittenNode written = WriteNode(node, at, name_bits_, out);
    if (at == offset) {
      Commit(written);
      Remember({hash, offset});
      return offset;
    }
    const auto* match = reinterpret_cast<const uint8_t*>(block_.data()) + at;
    const size_t size = written.end - out;
    if (size <= 16 ? SameFewBytes(match, out, size)
                   : std::memcmp(match, out, size) == 0)
      return at;
  }
}

absl::StatusOr<uint32_t> NodePacker::Add(const FunctionTree& tree,
                                         ContextId context) {
  assert(IsCanonical(tree));
  // The placed nodes whose caller is not. It grows downward.
  PlacedInlinee* top =
      StartNodes().inlinees.Push(tree.nodes.size()) + tree.nodes.size();
  // Backwards, so that a node finds its inlinees on top of the stack, in order.
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    NodeHash hash(node.name, node.total + node.attributes);
    for (const Record& record : tree.RecordsOf(node))
      hash.Add(record.where, record.count);
    size_t inlinees = 0;
    for (const Node& inlinee : Inlinees(node))
      hash.Add(inlinee.call_site, top[inlinees++].offset);
    const NodeContents contents(node.name, node.total, {top, inlinees},
                                tree.RecordsOf(node), tree.TargetsOf(node),
                                tree.VtablesOf(node), node.checksum,
                                node.attributes);
    const uint32_t offset = PlaceNode(contents, hash);
    top += inlinees;
    *--top = {node.call_site, offset};
  }
  return AppendFunction(tree.head, context, top->offset);
}

absl::StatusOr<uint32_t> NodePacker::AppendFunction(uint64_t head,
                                                    ContextId context,
                                                    uint32_t root) {
  const size_t offset = block_.size();
  if (offset > kMaxBlockBytes) {
    return ResourceExhausted(
        "neighbouring functions take more than 4 GiB even when packed");
  }
  assert(root < offset);
  char* out = PutUleb(block_.Reserve(4 * kMaxUlebBytes), head);
  out = PutUleb(PutUleb(out, Index(context)), offset - root);
  if (PackedFunction::RepeatsName(context, offset - root)) {
    Store(out, PackedNode::NameAt(
                   reinterpret_cast<const uint8_t*>(block_.data()) + root,
                   name_bits_));
    out += BytesFor(name_bits_);
  }
  block_.Commit(out);
  return static_cast<uint32_t>(offset);
}

NodePacker::Origins NodePacker::origins(size_t file_bytes) {
  const size_t slots =
      std::clamp(std::bit_ceil(file_bytes / 128), kFirstSlots, kMaxSlots);
  if (origins_.size() < slots) {
    origins_.assign(slots, {});
    origin_tags_.assign(slots, 0);
  }
  return {origins_, origin_tags_.data()};
}

ByteBuffer NodePacker::Seal() {
  ByteBuffer sealed = block_.TightCopy(kPackedPadding);
  block_.Clear();
  std::ranges::fill(seen_, Seen{});
  std::ranges::fill(origins_, Origin{});
  return sealed;
}

}  // namespace slimprof::internal
