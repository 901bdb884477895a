// What every writer starts from: one pass over the functions that finds the
// names in use, the summary, and all that a format may be unable to hold. So a
// writer fails or warns before its first byte.
#ifndef SLIMPROF_IO_WRITE_JOB_H_
#define SLIMPROF_IO_WRITE_JOB_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/byte_buffer.h"
#include "slimprof/output.h"
#include "slimprof/write.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal {

// Bits of WriteJob::features.
enum Feature : uint8_t {
  kVtableCounts = 1,
  kAttributes = 2,
  kChecksums = 4,
  kInlineeMetadata = 8,       // Attributes or a checksum below the top level.
  kWideDiscriminators = 16,   // Too wide for gcov.
  kStoredTotals = 32,         // Not the sum of the counts; gcov only.
  kGuidNames = 64,            // A name in use is only a GUID.
  kFlowDiscriminators = 128,  // So wide that they must be flow-sensitive.
};

// Something that the profile has and the output will not.
struct Loss {
  std::string_view what;
  // Whether only compilers miss it, and reading the output brings it back.
  bool recoverable = false;
};

struct WriteJob {
  struct Function {
    uint32_t entries : 31;
    uint32_t has_inlinees : 1;
  };

  // `options` must outlive the job. `data` has a summary only if that is to be
  // written in place of one that follows from the functions.
  static absl::StatusOr<WriteJob> Prepare(ProfileData data,
                                          const WriteOptions& options);

  const FunctionSource& source() const { return *data.functions; }
  const NameTable& names() const { return source().names(); }
  const ProfileFlags& flags() const { return data.properties.flags; }
  bool Has(Feature feature) const { return (features & feature) != 0; }
  bool writes_guids() const;
  bool writes_vtables() const;
  bool writes_given_summary() const;
  uint32_t gcov_version() const;
  std::vector<Loss> Losses() const;

  // The ids of the names that are written, in name order. A name may have two.
  std::vector<NameId> UsedNames() const;

  // Calls `encode` for each of `functions`, on any thread, to append to a
  // buffer, and hands the buffers to `deliver` in order.
  absl::Status Encode(
      std::span<const uint32_t> functions,
      absl::FunctionRef<void(uint32_t function, FunctionTree&, ByteBuffer&)>
          encode,
      absl::FunctionRef<absl::Status(const ByteBuffer&)> deliver) const;

  ProfileData data;
  const WriteOptions& options;
  std::vector<uint32_t> order = {};   // OutputOrder().
  std::vector<Function> shapes = {};  // By function.
  std::vector<uint8_t> roles = {};    // NameRole bits, by name id.
  unsigned features = 0;
  uint64_t largest_count = 0;  // On a line or of a call target.
  Summary summary = {};        // Unless the format has none.
};

// The data of `profile` as WriteJob::Prepare() wants it. Fails if the format
// cannot hold its kind.
absl::StatusOr<ProfileData> DataToWrite(const Profile& profile,
                                        const WriteOptions& options);
// Writes all of `data`, whatever the size limit.
absl::Status WriteWhole(ProfileData data, Output& output,
                        const WriteOptions& options);

// One for each family of formats.
absl::Status WriteText(const WriteJob& job, Output& output);
absl::Status WritePlainBinary(const WriteJob& job, Output& output);
absl::Status WriteExtendedBinary(const WriteJob& job, Output& output);
absl::Status WriteGcov(const WriteJob& job, Output& output);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_WRITE_JOB_H_
