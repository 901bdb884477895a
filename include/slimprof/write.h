// Writes a profile, on any backend, in any format. The bytes are those of
// llvm-profdata wherever it loses nothing, and never depend on `threads`.
#ifndef SLIMPROF_WRITE_H_
#define SLIMPROF_WRITE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/format.h"
#include "slimprof/output.h"
#include "slimprof/profile.h"
#include "slimprof/types.h"

namespace slimprof {

struct WriteOptions {
  Format format = Format::kExtendedBinary;

  // Extended binary: GUIDs in place of names. Unset, it follows the profile.
  std::optional<bool> use_md5 = {};
  // Extended binary: zlib on every section.
  bool compress = false;
  // Extended binary: functions without inlinees go in a section of their own.
  // Text: they are marked `!Flat`.
  bool split_layout = false;
  // Extended binary: whether nodes carry vtable counts, which LLVM before 22
  // cannot read. Unset, they do if the profile has any.
  std::optional<bool> vtables = {};
  // Binary formats: names for the name table, though no function uses them.
  absl::Span<const std::string> extra_names = {};

  // Writes the summary and the unique_suffixes flag that the profile came with,
  // and not those that follow from what is written. A part of a larger profile
  // does so unasked. Raw binary cannot, since it would look truncated.
  bool keep_summary = false;
  // Whether the summary first merges the contexts of each function.
  bool contextless_summary = true;

  // 1 (for LLVM), 2 (GCC 12) or 3 (GCC 16). 0 stands for the version that the
  // profile was read from, or else 2.
  uint32_t gcov_version = 0;
  // If not 0, as many of the hottest functions are written as fit. The output
  // is then a part of the profile.
  uint64_t size_limit = 0;

  int threads = 1;
  // Hears of what the format cannot hold, before any byte is written. Without
  // it, losing counts, names or symbols is an error.
  WarningHandler warn = {};
  ProgressHandler progress = {};

  // Extended binary: a discriminator of over 12 bits proves that a profile is
  // flow-sensitive, so the flag is set even if the profile has lost it.
  bool infer_flow_sensitive = true;
  // With `compress`: several times faster, for about the same size. Every LLVM
  // reads the result, but its bytes are not those that LLVM writes.
  bool compress_fast = false;
  // With `size_limit`: keeps the functions that llvm-profdata keeps, which may
  // be far fewer than fit.
  bool llvm_size_search = false;
};

// Appends the profile to `output`, and leaves it to the caller to commit.
absl::Status WriteProfile(const Profile& profile, Output& output,
                          const WriteOptions& options = {});

// Replaces the file at `path` as OpenOutput() does: whole or not at all,
// wherever a file can be renamed.
absl::Status WriteProfile(const Profile& profile, const std::string& path,
                          const WriteOptions& options = {});

absl::StatusOr<std::string> SerializeProfile(const Profile& profile,
                                             const WriteOptions& options = {});

}  // namespace slimprof

#endif  // SLIMPROF_WRITE_H_
