// The pieces that LLVM's three binary formats share. Each function leaves a
// failure in the cursor.
#ifndef SLIMPROF_IO_BINARY_NODE_DECODER_H_
#define SLIMPROF_IO_BINARY_NODE_DECODER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "file/cursor.h"
#include "io/binary/layout.h"
#include "names/name_table.h"
#include "slimprof/summary.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/node_packer.h"

namespace slimprof::internal {

// Skips the magic number, and returns the version after it.
uint32_t ReadVersion(Cursor& cursor);

Summary ReadSummary(Cursor& cursor);

// How a file's nodes are to be read.
struct NodeEncoding {
  const NameTable* names;
  bool has_vtables = false;
  bool composite = false;
  // If not empty, it takes each name to the id that it has in an ordered table.
  std::span<const NameId> name_map = {};
};

// A composite node begins with typed blocks. That of type 0 holds what an
// ordinary node has before its inlinees, and a function's head count before
// that.
struct Blocks {
  // The contents of block 0; null if there is none.
  const uint8_t* begin = nullptr;
  const uint8_t* end = nullptr;
  size_t unknown = 0;
};

// Leaves the cursor after the blocks.
Blocks ReadBlocks(Cursor& cursor);

// Every entry takes at least two bytes.
inline constexpr size_t kMaxFunctionBytes = 2 * kMaxTreeEntries;

// Reads a node with its inlinees into the empty `tree`. Tells whether the
// result is known to be canonical.
bool DecodeNodes(Cursor& cursor, const NodeEncoding& encoding, NameId root_name,
                 FunctionTree& tree);

// Checks a node as DecodeNodes() does, and gives its number of entries if it is
// canonical.
std::optional<size_t> CountNodes(Cursor& cursor, const NodeEncoding& encoding,
                                 NameId root_name,
                                 std::vector<NamedCount>& scratch);

// Finds the end of a node. The cursor reaches to the end of its region. Returns
// how many blocks of unknown types it passed.
size_t SkipNodes(Cursor& cursor, const NodeEncoding& encoding);

void FailTooLarge(Cursor& cursor, size_t start);

// Reads one function's metadata into the canonical `tree`, or skips it if that
// is null.
void ReadMetadata(Cursor& cursor, const NameTable& names, MetadataLayout layout,
                  FunctionTree* tree);

// Packs the node at the cursor, whose name lay at `key`, and returns its
// offset. It declines a node that is damaged or not canonical. The encoding has
// no vtable counts, and gives names in order. The cursor's region must stay
// readable until the packer seals its block.
std::optional<uint32_t> Transcode(Cursor& cursor, const NodeEncoding& encoding,
                                  const uint8_t* key, NameId name,
                                  NodePacker& packer);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_NODE_DECODER_H_
