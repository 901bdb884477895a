// A profile taken apart, for the library's readers, writers and operations.
#ifndef SLIMPROF_STORAGE_PROFILE_PROFILE_DATA_H_
#define SLIMPROF_STORAGE_PROFILE_PROFILE_DATA_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "base/once.h"
#include "names/name_table.h"
#include "slimprof/backend.h"
#include "slimprof/profile.h"
#include "slimprof/summary.h"
#include "slimprof/types.h"
#include "storage/profile/function_source.h"
#include "storage/profile/storage.h"

namespace slimprof::internal {

// Without flow sensitivity, LLVM's profiles hold only base discriminators.
inline constexpr uint32_t kLargestBaseDiscriminator = 0xfff;

struct GcovDetails;  // io/gcov/source_files.h

// All that a profile has beside its functions. A reader fills it in, and each
// operation hands it on.
struct ProfileProperties {
  // Whether a discriminator with these bits must be a flow-sensitive one.
  // Probes and GCC have wide discriminators of their own.
  bool ProvesFlowSensitive(uint32_t discriminator_bits) const {
    return discriminator_bits > kLargestBaseDiscriminator &&
           !flags.probe_based && gcov_version == 0;
  }

  ProfileFlags flags = {};
  // The symbol list, ordered(). Null if it is empty.
  std::shared_ptr<const NameTable> symbols = nullptr;
  // The summary that a file stored, or that of the whole that these functions
  // are a part of. See SummaryOfWhole().
  std::optional<Summary> summary = {};
  // Whether `summary` is known to be that of a larger whole.
  bool known_part = false;

  // The remaining fields keep what the files said and the functions cannot.

  // Whether a GUID-only name is known to stand for one with ".__uniq.".
  bool hashed_unique_suffixes = false;
  // Whether the file spelled GUIDs as decimal strings.
  bool guids_were_decimal = false;
  // Whether the profile that this one was made from had flow-sensitive
  // discriminators, if anyone has looked. These functions may have none left.
  std::optional<bool> had_flow_discriminators = {};
  // 0 unless the functions came from GCC's format. Then it is their version, or
  // GcovVersionOfSum() of the inputs'.
  uint32_t gcov_version = 0;
  // Source files and timestamps. Null if there are none.
  std::shared_ptr<const GcovDetails> gcov_details = nullptr;
};

struct ProfileData {
  SourcePtr functions;  // Has contexts exactly if the flags say so.
  ProfileProperties properties = {};
};

// Shares the profile's storage, so it shows later edits.
ProfileData DataOf(const Profile& profile);

// A part is a profile that was cut out of a larger one for its size. It keeps
// the summary of the whole, since a compiler tells hot from cold by it. This
// returns that summary, or none if `data` is no part. No format has a flag for
// it, so a file is a part if its summary counts more than its functions hold.
// Telling may take a pass, which is why a reader leaves it to those who ask.
absl::StatusOr<std::optional<Summary>> SummaryOfWhole(const ProfileData& data,
                                                      int threads = 1);

// Whether `data` has the flag, or a discriminator that proves it. Unless that
// is plain from its properties, they remember the answer.
absl::StatusOr<bool> IsFlowSensitive(ProfileData& data, int threads);

// The properties for a part of `whole`.
absl::StatusOr<ProfileProperties> PropertiesOfPart(
    ProfileData whole, const SummaryOptions& options);

// Makes `functions`, which have been changed, a part of the whole that has the
// summary `whole`. The thresholds stay. Edits, flattening and rounding may make
// a part outgrow the other figures, which are then raised to cover it.
absl::Status MarkAsPart(const SourcePtr& functions, Summary whole, int threads,
                        ProfileProperties& properties);
absl::Status MarkAsPart(Profile& profile, Summary whole, int threads);

// No functions and no contexts, and no names unless they are given.
SourcePtr EmptySource(bool with_contexts,
                      std::shared_ptr<const NameTable> names = nullptr);

// Loads `data` into `backend`.
absl::StatusOr<Profile> MakeProfile(ProfileData data, Backend backend,
                                    const BuildOptions& options = {});
// The functions of `source` as `backend` holds them.
absl::StatusOr<SourcePtr> LoadInto(Backend backend, const SourcePtr& source,
                                   const BuildOptions& options);

}  // namespace slimprof::internal

namespace slimprof {

struct Profile::State {
  Backend backend;
  std::shared_ptr<internal::Storage> storage;
  internal::ProfileProperties properties;
  // Used only while the storage is frozen.
  internal::Once<Summary> computed_summary = {};
  bool edited = false;
};

class ProfileAccess {
 public:
  using State = Profile::State;

  static State& StateOf(const Profile& profile) { return *profile.state_; }
  static Profile Wrap(std::unique_ptr<State> state) {
    return Profile(std::move(state));
  }
  static Backend::Builder BuilderOf(Backend backend) {
    return backend.builder_;
  }
};

}  // namespace slimprof

#endif  // SLIMPROF_STORAGE_PROFILE_PROFILE_DATA_H_
