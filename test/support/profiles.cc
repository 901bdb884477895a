#include "support/profiles.h"

#include <string>
#include <string_view>
#include <vector>

#include "base/losses.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"

namespace slimprof::test {

Profile Parse(std::string_view bytes, Backend backend) {
  return Value(ParseProfile(std::string(bytes), "test.prof", backend));
}

std::string ToText(const Profile& profile) {
  return Value(SerializeProfile(
      profile, {.format = Format::kText, .warn = internal::IgnoreWarning}));
}

std::string GuidDigits(std::string_view name) {
  return std::to_string(static_cast<uint64_t>(GuidOf(name)));
}

WarningHandler CollectInto(std::vector<std::string>& warnings) {
  return
      [&warnings](std::string_view message) { warnings.emplace_back(message); };
}

std::vector<Backend> Backends() {
  return {AllBackends().begin(), AllBackends().end()};
}

std::string BackendName(const testing::TestParamInfo<Backend>& info) {
  return std::string(info.param.name());
}

}  // namespace slimprof::test
