// One entry point for each family of formats.
//
// A reader returns a frozen source, which keeps `input` only if it needs it.
// It applies every option but file_info; `info` arrives with the format and
// size, and the reader adds the rest. Messages begin with the input's name.
#ifndef SLIMPROF_IO_READERS_H_
#define SLIMPROF_IO_READERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "file/input.h"
#include "slimprof/format.h"
#include "slimprof/read.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal {

absl::StatusOr<ProfileData> ReadText(const InputPtr& input,
                                     const ReadOptions& options,
                                     FileInfo& info);

// Raw and compact binary.
absl::StatusOr<ProfileData> ReadPlainBinary(const InputPtr& input,
                                            const ReadOptions& options,
                                            FileInfo& info);

absl::StatusOr<ProfileData> ReadExtendedBinary(const InputPtr& input,
                                               const ReadOptions& options,
                                               FileInfo& info);

absl::StatusOr<ProfileData> ReadGcov(const InputPtr& input,
                                     const ReadOptions& options,
                                     FileInfo& info);

// ReadProfile() of what `open` gives. Messages call it `name`.
absl::StatusOr<Profile> OpenAndRead(
    const std::string& name, absl::FunctionRef<absl::StatusOr<InputPtr>()> open,
    Backend backend, const ReadOptions& options);

// The error for an input that goes on after its profile has ended at `end`.
absl::Status TrailingBytes(const Input& input, size_t end);
bool IsTrailingBytes(const absl::Status& status);

// The discriminator bits that a reader keeps.
inline uint32_t DiscriminatorMask(bool flow_sensitive, DiscriminatorPass pass) {
  if (!flow_sensitive) return 0xffffffff;
  return static_cast<uint32_t>((uint64_t{1} << static_cast<unsigned>(pass)) -
                               1);
}

// Tells whether that changed anything, which may leave `tree` not canonical.
bool MaskDiscriminators(uint32_t mask, FunctionTree& tree);

// One source of the pieces of a file, in which equal keys add up. A count that
// saturates is a loss.
absl::StatusOr<SourcePtr> AddUpRepeats(std::vector<SourcePtr> pieces,
                                       const Input& input,
                                       const WarningHandler& warn);

// The format of a sample profile that begins with `bytes`. Whatever has no
// magic number is text.
Format FormatOfContent(std::string_view bytes);

// Whether `bytes` begin with the magic number of a binary format or of gcov.
bool StartsLikeBinary(std::string_view bytes);

// Whether a file that begins with `bytes` is read as text: it has the magic
// number of no binary format and of no compression format.
bool StartsLikeText(std::string_view bytes);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_READERS_H_
