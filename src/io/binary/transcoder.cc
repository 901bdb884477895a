// Joins the parser of binary nodes to the packer of `arena`. No tree is built,
// and a subtree whose bytes occurred before is neither parsed nor stored again.
#include <algorithm>
#include <cstring>
#include <utility>

#include "io/binary/node_decoder.h"
#include "io/binary/node_parser.h"

namespace slimprof::internal {
namespace {

class PackingSink {
 public:
  static constexpr bool kReadsValues = true;
  static constexpr bool kNeedsOrder = true;

  struct OpenNode {
    NodePacker::OpenNodes::Marks marks;
    LineLocation call_site;
    NameId name;
    uint64_t total;
    uint64_t hash;  // Of its first bytes, or 0 if it is not to be remembered.
    size_t outer_height;
  };

  PackingSink(std::string_view section, NodePacker& packer)
      : section_(section),
        packer_(packer),
        origins_(packer.origins(section.size())),
        stacks_(packer.StartNodes()) {}

  // The encoding ends by itself, so equal bytes are an equal subtree.
  [[gnu::always_inline]] Position Recall(Position start, Position end,
                                         LineLocation call_site, size_t depth) {
    hash_ = 0;
    if (OffsetOf(start) + sizeof(NodePacker::Origin::first) > section_.size())
      return nullptr;
    hash_ = MixHash(0, Load<uint64_t>(start));
    const NodePacker::Origin& origin = origins_.slots[SlotOf(hash_)];
    if (origins_.tags[SlotOf(hash_)] != TagOf(hash_)) return nullptr;
    const size_t known = std::min<size_t>(origin.size, origin.first.size());
    // In another file, the same bytes stand for other names.
    if (!SameFewBytes(origin.first.data(), start, known) ||
        OffsetOf(origin.bytes) >= section_.size() ||
        origin.size > end - start || depth + origin.height > kMaxInlineDepth ||
        (origin.size != known &&
         std::memcmp(origin.bytes + known, start + known,
                     origin.size - known) != 0)) {
      return nullptr;
    }
    Place(call_site, origin.offset, origin.height);
    return start + origin.size;
  }

  OpenNode Open(LineLocation call_site, NameId name, uint64_t total) {
    return {stacks_.Mark(), call_site, name,
            total,          hash_,     std::exchange(height_, 0)};
  }
  auto AddRecords(const OpenNode& /*node*/, size_t count) {
    return [next = stacks_.records.Push(count)](Record record) mutable {
      *next++ = record;
    };
  }
  std::span<NamedCount> AddTargets(const OpenNode& /*node*/, size_t count) {
    return {stacks_.targets.Push(count), count};
  }
  static std::span<NamedCount> AddVtables(const OpenNode& /*node*/,
                                          size_t /*count*/) {
    return {};
  }
  [[gnu::always_inline]] void Close(const OpenNode& node, Position start,
                                    Position end) {
    const uint32_t offset =
        packer_.AppendNode(stacks_.Take(node.marks, node.name, node.total));
    const size_t height = std::exchange(height_, node.outer_height);
    Place(node.call_site, offset, height);
    if (node.hash == 0 || end - start > UINT16_MAX) return;
    origins_.tags[SlotOf(node.hash)] = TagOf(node.hash);
    origins_.slots[SlotOf(node.hash)] = {
        Load<decltype(NodePacker::Origin::first)>(start), start, offset,
        static_cast<uint16_t>(end - start), static_cast<uint16_t>(height)};
  }

  uint32_t root() const { return stacks_.inlinees.items[0].offset; }

 private:
  size_t SlotOf(uint64_t hash) const {
    return hash & (origins_.slots.size() - 1);
  }
  static uint8_t TagOf(uint64_t hash) {
    return static_cast<uint8_t>(hash >> 56U);
  }
  size_t OffsetOf(Position bytes) const {
    return reinterpret_cast<uintptr_t>(bytes) -
           reinterpret_cast<uintptr_t>(section_.data());
  }
  void Place(LineLocation call_site, uint32_t offset, size_t height) {
    *stacks_.inlinees.Push(1) = {call_site, offset};
    height_ = std::max(height_, height + 1);
  }

  std::string_view section_;
  NodePacker& packer_;
  NodePacker::Origins origins_;
  NodePacker::OpenNodes& stacks_;
  uint64_t hash_ = 0;  // From Recall() to Open().
  size_t height_ = 0;  // The levels of inlining so far in the innermost node.
};

}  // namespace

std::optional<uint32_t> Transcode(Cursor& cursor, const NodeEncoding& encoding,
                                  const uint8_t* key, NameId name,
                                  NodePacker& packer) {
  assert(!encoding.has_vtables);
  PackingSink sink(cursor.region().bytes, packer);
  const bool canonical = NodeParser(cursor, encoding, sink).Parse(key, name);
  return canonical && cursor.ok() ? std::optional(sink.root()) : std::nullopt;
}

}  // namespace slimprof::internal
