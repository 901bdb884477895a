#ifndef SLIMPROF_STORAGE_TREE_NODE_PACKER_H_
#define SLIMPROF_STORAGE_TREE_NODE_PACKER_H_

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/byte_buffer.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/node_writer.h"

namespace slimprof::internal {

// Follows the contents of a node, in the order that a reader meets them.
class NodeHash {
 public:
  NodeHash(NameId name, uint64_t total)
      : hash_(MixHash(uint64_t{Index(name)} << 32U, total)) {}

  // A count, or an inlinee's offset.
  void Add(LineLocation where, uint64_t value) {
    hash_ = MixHash(hash_ + value, Ordinal(where));
  }
  uint32_t nonzero() const {
    return std::max(static_cast<uint32_t>(hash_), 1U);
  }

 private:
  uint64_t hash_;
};

// Packs functions into one block at a time, as node_format.h describes, and
// stores a subtree that recurs in the block once. For one thread.
//
// About half of all nodes repeat an earlier subtree. A table of every node
// would find them all but miss the cache each time, so the table is small and
// forgets. A match is always confirmed by the bytes.
class NodePacker {
 public:
  // The bytes of a file that gave a subtree of the open block.
  struct alignas(32) Origin {
    // The first of them, which spare most matches a visit to the file.
    std::array<uint8_t, 16> first = {};
    const uint8_t* bytes = nullptr;
    uint32_t offset = 0;
    uint16_t size = 0;
    uint16_t height = 0;
  };

  struct Origins {
    std::span<Origin> slots;
    // A byte of each slot's hash. These stay in the cache, and the slots do
    // not.
    uint8_t* tags;
  };

  // Unlike a vector, it grows once for a whole list, and never clears.
  template <typename T>
  struct Stack {
    T* Push(size_t count) {
      if (count > items.size() - size) [[unlikely]]
        items.resize(2 * (size + count));
      return items.data() + std::exchange(size, size + count);
    }
    std::span<const T> Pop(size_t first) {
      return {items.data() + first, std::exchange(size, first) - first};
    }

    std::vector<T> items;
    size_t size = 0;
  };
  // Scratch for the entries of nodes that are not yet appended.
  struct OpenNodes {
    struct Marks {
      size_t records;
      size_t targets;
      size_t inlinees;
    };

    Marks Mark() const { return {records.size, targets.size, inlinees.size}; }
    // What was pushed since `marks`, valid until the next push.
    NodeContents Take(Marks marks, NameId name, uint64_t total) {
      return {name, total, inlinees.Pop(marks.inlinees),
              records.Pop(marks.records), targets.Pop(marks.targets)};
    }

    Stack<Record> records;
    Stack<NamedCount> targets;
    Stack<PlacedInlinee> inlinees;
  };

  explicit NodePacker(unsigned name_bits);

  // `tree` is canonical. Returns the function's offset in the open block.
  absl::StatusOr<uint32_t> Add(const FunctionTree& tree, ContextId context);

  // For a reader that packs without a tree: it adds nodes, inlinees first, then
  // their function. PlaceNode() returns an equal node if it finds one, while
  // the caller of AppendNode() finds repeats itself, through origins().
  OpenNodes& StartNodes() {
    open_.records.size = open_.targets.size = open_.inlinees.size = 0;
    return open_;
  }
  uint32_t PlaceNode(const NodeContents& node, NodeHash node_hash);
  [[gnu::always_inline]] uint32_t AppendNode(const NodeContents& node) {
    const size_t offset = block_.size();
    Commit(WriteNode(node, offset, name_bits_, Reserve(node)));
    return static_cast<uint32_t>(offset);
  }
  absl::StatusOr<uint32_t> AppendFunction(uint64_t head, ContextId context,
                                          uint32_t root);
  // A table whose size is a power of two, and that Seal() empties. It grows to
  // suit `file_bytes`.
  Origins origins(size_t file_bytes);

  size_t open_bytes() const { return block_.size(); }
  // Takes the open block, and starts another.
  ByteBuffer Seal();

  // The part of all blocks that is records, call targets and vtable counts.
  uint64_t record_bytes() const { return record_bytes_; }

 private:
  struct Seen {
    uint32_t hash = 0;  // 0 if the slot is empty.
    uint32_t offset = 0;
  };

  // Whether its ids fit their fields, and its inlinees lie in the open block.
  bool CanHold(const NodeContents& node) const;
  uint8_t* Reserve(const NodeContents& node) {
    assert(CanHold(node));
    return reinterpret_cast<uint8_t*>(block_.Reserve(node.MaxBytes()));
  }
  void Commit(WrittenNode node) {
    block_.Commit(node.end);
    record_bytes_ += node.end - node.records;
  }
  void Remember(Seen seen);

  unsigned name_bits_;
  ByteBuffer block_;
  uint64_t record_bytes_ = 0;
  std::vector<Seen> seen_;
  size_t remembered_ = 0;
  std::vector<Origin> origins_;
  std::vector<uint8_t> origin_tags_;
  OpenNodes open_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_NODE_PACKER_H_
