// All the data of a profile as a string, read through the public interface.

#ifndef SLIMPROF_TEST_FUZZ_DESCRIBE_H_
#define SLIMPROF_TEST_FUZZ_DESCRIBE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"

namespace slimprof::test {

enum class Names : uint8_t {
  // As they are held, and in the order of the visits.
  kExact,
  // As GUIDs, in sorted order. A decimal name of 2^32 or more is its own GUID.
  kAsGuids,
  // The same, and so is any other decimal name, as when a file has only those.
  kAsNumbers,
};

// Leaves out the symbol list.
absl::StatusOr<std::string> DescribeFunctions(const Profile& profile,
                                              Names names);

absl::StatusOr<std::string> Describe(const Profile& profile);
absl::StatusOr<std::string> Describe(const absl::StatusOr<Profile>& profile);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_FUZZ_DESCRIBE_H_
