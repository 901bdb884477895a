// Reads a profile in any format, which is found from the content.
//
// Bad input returns a status that names the file, the line or byte offset, and
// the cause. To load some functions only, read with LazyBackend() and see
// slimprof/select.h. The deepest profile that is accepted needs a stack of
// 2 MiB, here and in every other call.
#ifndef SLIMPROF_READ_H_
#define SLIMPROF_READ_H_

#include <cstdint>
#include <limits>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/backend.h"
#include "slimprof/format.h"
#include "slimprof/profile.h"
#include "slimprof/types.h"

namespace slimprof {

// How many bits of a flow-sensitive discriminator a compiler pass sees.
enum class DiscriminatorPass : uint8_t {
  kBase = 8,
  kPass1 = 14,
  kPass2 = 20,
  kPass3 = 26,
  kLast = 32,
};

struct ReadOptions {
  int threads = 1;
  // Takes formats that have no flag for it to be flow-sensitive.
  bool assume_flow_sensitive = false;
  // Masks a flow-sensitive profile's discriminators; entries that collide add.
  DiscriminatorPass discriminator_pass = DiscriminatorPass::kLast;
  // Leaves out sections flagged flat and text functions marked `!Flat`.
  bool skip_flat = false;
  // If not empty, promises that no other function will be asked for, and lets
  // the reader leave others out. Text and a large extended binary then open
  // faster.
  absl::Span<const std::string> needed_functions = {};
  // Reads only this many names of the symbol list.
  uint64_t max_symbols = std::numeric_limits<uint64_t>::max();
  WarningHandler warn = {};
  ProgressHandler progress = {};
  // If set, receives the description of the file, or as much of it as was
  // read before an error.
  FileInfo* file_info = nullptr;
  // Takes a raw binary with fewer functions than its summary counts for a part
  // of a larger profile, as release 0.1.0 could write, and not as truncated.
  bool assume_part = false;
};

// Maps a regular file, and reads anything else, such as a pipe, to its end.
// "-" is standard input. What is compressed with gzip, bzip2, xz or zstd is
// decompressed into memory.
absl::StatusOr<Profile> ReadProfile(const std::string& path, Backend backend,
                                    const ReadOptions& options = {});

// The same for bytes in memory. Messages call them `name`.
absl::StatusOr<Profile> ParseProfile(std::string bytes, const std::string& name,
                                     Backend backend,
                                     const ReadOptions& options = {});

}  // namespace slimprof

#endif  // SLIMPROF_READ_H_
