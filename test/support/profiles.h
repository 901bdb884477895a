// Profiles to and from text, so that fixtures are readable.
#ifndef SLIMPROF_TEST_SUPPORT_PROFILES_H_
#define SLIMPROF_TEST_SUPPORT_PROFILES_H_

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "slimprof/backend.h"
#include "slimprof/backends/arena.h"
#include "slimprof/profile.h"
#include "slimprof/types.h"

namespace slimprof {

inline void PrintTo(Backend backend, std::ostream* out) {
  *out << backend.name();
}

namespace test {

// Reads bytes in any format, as the file "test.prof". An error ends the test.
Profile Parse(std::string_view bytes, Backend backend = ArenaBackend());

std::string ToText(const Profile& profile);

// The GUID of `name` in decimal, as an MD5 profile shows it.
std::string GuidDigits(std::string_view name);

// A handler that appends to `warnings`.
WarningHandler CollectInto(std::vector<std::string>& warnings);

// For INSTANTIATE_TEST_SUITE_P.
std::vector<Backend> Backends();
std::string BackendName(const testing::TestParamInfo<Backend>& info);

}  // namespace test
}  // namespace slimprof

#endif  // SLIMPROF_TEST_SUPPORT_PROFILES_H_
