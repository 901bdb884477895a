// The zlib streams that LLVM puts inside its files.
#ifndef SLIMPROF_FILE_COMPRESSION_ZLIB_BLOCK_H_
#define SLIMPROF_FILE_COMPRESSION_ZLIB_BLOCK_H_

#include <cstddef>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/memory.h"
#include "file/rope.h"

namespace slimprof::internal {

// With zlib at level 9, since only that gives LLVM's bytes.
absl::StatusOr<Rope> Deflate(const Rope& raw);
// With libdeflate, for other bytes of about the same size.
absl::StatusOr<Rope> DeflateFast(Rope raw);

// None unless `stream` holds exactly `size` bytes. That size may be a false
// claim, so no memory is touched before data fills it.
std::optional<HeapBlock> Inflate(std::string_view stream, size_t size);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_COMPRESSION_ZLIB_BLOCK_H_
