// A profile taken apart, for the library's readers, writers and operations.
#ifndef SLIMPROF_STORAGE_PROFILE_DATA_H_
#define SLIMPROF_STORAGE_PROFILE_DATA_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "slimprof/backend.h"
#include "slimprof/profile.h"
#include "slimprof/summary.h"
#include "slimprof/types.h"
#include "storage/function_source.h"
#include "storage/name_table.h"
#include "storage/storage.h"

namespace slimprof::internal {

// What only version 3 of GCC's format says about a name.
struct GcovDetail {
  std::optional<std::string> source_file;
  uint64_t timestamp = 0;
};
using GcovDetails = std::map<std::string, GcovDetail, std::less<>>;

struct ProfileProperties {
  ProfileFlags flags = {};
  // Whether a GUID-only name is known to stand for one with ".__uniq.".
  bool hashed_unique_suffixes = false;
  // The summary that a file stored, or that of the whole that these functions
  // were selected from. An operation that changes counts drops it.
  std::optional<Summary> summary = {};
  // The symbol list: strings, ordered(). Null if it is empty.
  std::shared_ptr<const NameTable> symbols = nullptr;
  // Null if there are none.
  std::shared_ptr<const GcovDetails> gcov_details = nullptr;
};

struct ProfileData {
  SourcePtr functions;  // Has contexts exactly if the flags say so.
  ProfileProperties properties = {};
};

// Shares the profile's storage, so it shows later edits.
ProfileData DataOf(const Profile& profile);

// No functions, and empty tables.
SourcePtr EmptySource(bool with_contexts);

// Loads `data` into `backend`.
absl::StatusOr<Profile> MakeProfile(ProfileData data, Backend backend,
                                    const BuildOptions& options = {});

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_DATA_H_
