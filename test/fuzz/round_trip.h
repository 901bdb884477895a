// What must hold for any bytes at all.

#ifndef SLIMPROF_TEST_FUZZ_ROUND_TRIP_H_
#define SLIMPROF_TEST_FUZZ_ROUND_TRIP_H_

#include <string>
#include <string_view>
#include <vector>

#include "slimprof/format.h"
#include "slimprof/profile.h"
#include "slimprof/write.h"

namespace slimprof::test {

struct Trial {
  Format format = Format::kText;
  bool accepted = false;
  std::string fault;  // Empty if all is well.
};

// Writes `profile` and reads it back. Returns what was lost without a warning.
std::string RoundTrip(const Profile& profile, WriteOptions options);

// Either every backend refuses `bytes` and names the file, or all hold the same
// data, which reads back equal from each format that takes it without a
// warning.
Trial TryBytes(std::string_view bytes);

// `text`, and the same profile in every encoding that can hold it.
std::vector<std::string> AllEncodings(const std::string& text);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_FUZZ_ROUND_TRIP_H_
