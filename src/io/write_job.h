// What every writer starts from: the functions, their survey, and the decisions
// that follow from it. So a writer fails or warns before its first byte.
#ifndef SLIMPROF_IO_WRITE_JOB_H_
#define SLIMPROF_IO_WRITE_JOB_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/output.h"
#include "slimprof/write.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/survey.h"

namespace slimprof::internal {

// Something that the profile has and the output will not.
struct Loss {
  std::string_view what;
  // Whether only compilers miss it, and reading the output brings it back.
  bool recoverable = false;
};

struct WriteJob {
  // `options` must outlive the job. `data` has a summary only if that is to be
  // written in place of one that follows from the functions.
  static absl::StatusOr<WriteJob> Prepare(ProfileData data,
                                          const WriteOptions& options);

  const FunctionSource& source() const { return *data.functions; }
  const NameTable& names() const { return source().names(); }
  const ProfileFlags& flags() const { return data.properties.flags; }
  bool Has(Feature feature) const { return (survey->features & feature) != 0; }
  // Whether a discriminator is so wide that it must be flow-sensitive.
  bool proves_flow_sensitive() const;
  bool writes_guids() const;
  bool writes_vtables() const;
  bool writes_given_summary() const;
  uint32_t gcov_version() const;
  std::vector<Loss> Losses() const;

  // The ids of the names that are written, in name order. A name may have two.
  std::vector<NameId> UsedNames() const;

  // EncodeInOrder(), with the job's threads and progress.
  absl::Status Encode(std::span<const uint32_t> functions, Encoder encode,
                      Deliverer deliver) const;

  ProfileData data;
  const WriteOptions& options;
  std::shared_ptr<const Survey> survey = nullptr;
  std::vector<uint32_t> order = {};  // OutputOrder().
  std::vector<uint8_t> roles = {};   // The survey's, and those of extra names.
  bool uses_guids = false;           // A name in use is only a GUID.
  Summary summary = {};              // Unless the format has none.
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
