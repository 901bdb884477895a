// All the data of a profile as a string, read through the public interface.

#ifndef SLIMPROF_TEST_FUZZ_DESCRIBE_H_
#define SLIMPROF_TEST_FUZZ_DESCRIBE_H_

#include <string>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"

namespace slimprof::test {

enum class Names : bool {
  // As they are held, and in the order of the visits.
  kExact,
  // As GUIDs, a decimal name being its own, and in sorted order.
  kAsGuids,
};

// Leaves out the symbol list.
absl::StatusOr<std::string> DescribeFunctions(const Profile& profile,
                                              Names names);

absl::StatusOr<std::string> Describe(const Profile& profile);
absl::StatusOr<std::string> Describe(const absl::StatusOr<Profile>& profile);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_FUZZ_DESCRIBE_H_
