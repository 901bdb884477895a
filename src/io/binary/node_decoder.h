// The pieces that LLVM's three binary formats share. Each function leaves a
// failure in the cursor.
#ifndef SLIMPROF_IO_BINARY_NODE_DECODER_H_
#define SLIMPROF_IO_BINARY_NODE_DECODER_H_

#include <cstdint>

#include "file/cursor.h"
#include "io/binary/layout.h"
#include "names/name_table.h"
#include "slimprof/summary.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// Skips the magic number, and returns the version after it.
uint32_t ReadVersion(Cursor& cursor);

Summary ReadSummary(Cursor& cursor);

// Reads a node with its inlinees into the empty `tree`. Tells whether the
// result is known to be canonical.
bool DecodeNodes(Cursor& cursor, const NameTable& names, bool has_vtables,
                 NameId root_name, FunctionTree& tree);

// Finds the end of a node.
void SkipNodes(Cursor& cursor, bool has_vtables);

// Reads one function's metadata into the canonical `tree`, or skips it if that
// is null.
void ReadMetadata(Cursor& cursor, const NameTable& names, MetadataLayout layout,
                  FunctionTree* tree);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_NODE_DECODER_H_
