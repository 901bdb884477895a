// Writes the pieces that LLVM's three binary formats share.
#ifndef SLIMPROF_IO_BINARY_NODE_ENCODER_H_
#define SLIMPROF_IO_BINARY_NODE_ENCODER_H_

#include <cstdint>

#include "base/byte_buffer.h"
#include "file/rope.h"
#include "io/binary/layout.h"
#include "io/write_job.h"
#include "slimprof/summary.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

void AppendSummary(const Summary& summary, Rope& out);

// `key` is the number of the function's name or context. Reorders the targets,
// and returns the number of bytes that it appended.
size_t EncodeFunction(FunctionTree& tree, uint32_t key,
                      const NameNumbering& names, bool with_vtables,
                      ByteBuffer& out);

void EncodeMetadata(const FunctionTree& tree, uint32_t key,
                    const NameNumbering& names, MetadataLayout layout,
                    ByteBuffer& out);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_NODE_ENCODER_H_
