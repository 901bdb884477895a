#ifndef SLIMPROF_STORAGE_PACKED_NODE_PACKER_H_
#define SLIMPROF_STORAGE_PACKED_NODE_PACKER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "base/byte_buffer.h"
#include "storage/function_tree.h"

namespace slimprof::internal {

// Packs functions into one block at a time, as node_format.h describes, and
// stores a subtree that recurs in the block once. For one thread.
//
// About half of all nodes repeat an earlier subtree. A table of every node
// would find them all but miss the cache each time, so the table is small and
// forgets. A match is always confirmed by the bytes.
class NodePacker {
 public:
  explicit NodePacker(unsigned name_bytes);

  // Returns the function's offset in the open block.
  absl::StatusOr<uint32_t> Add(const FunctionTree& tree, ContextId context);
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
  struct Inlinee {
    LineLocation where;
    uint32_t offset;
  };
  struct Encoded {
    const uint8_t* records;
    const uint8_t* end;
  };

  // Returns the offset of `node`, whose inlinees are in `inlinees_`.
  size_t Place(const FunctionTree& tree, const Node& node);
  uint32_t Hash(const FunctionTree& tree, const Node& node) const;
  // Writes to `out` the bytes that the node would have at `offset`.
  Encoded Encode(const FunctionTree& tree, const Node& node, size_t offset,
                 uint8_t* out) const;
  void Remember(Seen seen);

  unsigned name_bytes_;
  ByteBuffer block_;
  uint64_t record_bytes_ = 0;
  std::vector<Seen> seen_;
  size_t remembered_ = 0;
  std::vector<uint32_t> offsets_;  // Of the current tree's nodes.
  std::vector<Inlinee> inlinees_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PACKED_NODE_PACKER_H_
