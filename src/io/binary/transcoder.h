// Joins the parser of binary nodes to the packer of `arena`. No tree is built,
// and a subtree whose bytes occurred before is neither parsed nor stored again.
#ifndef SLIMPROF_IO_BINARY_TRANSCODER_H_
#define SLIMPROF_IO_BINARY_TRANSCODER_H_

#include <cstdint>
#include <optional>

#include "file/cursor.h"
#include "io/binary/node_decoder.h"
#include "storage/tree/node_packer.h"

namespace slimprof::internal {

// Packs the node at the cursor, whose name lay at `key`, and returns its
// offset. It declines a node that is damaged or not canonical. The encoding has
// no vtable counts, and gives names in order. The cursor's region must stay
// readable until the packer seals its block.
std::optional<uint32_t> Transcode(Cursor& cursor, const NodeEncoding& encoding,
                                  const uint8_t* key, NameId name,
                                  NodePacker& packer);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_TRANSCODER_H_
