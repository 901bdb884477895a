#include "support/checks.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace slimprof::test {

testing::AssertionResult IsOk(const absl::Status& status) {
  if (status.ok()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << status.ToString();
}

testing::AssertionResult IsError(
    const absl::Status& status, std::initializer_list<std::string_view> parts) {
  if (status.ok()) return testing::AssertionFailure() << "there is no error";
  const std::string message(status.message());
  for (const std::string_view part : parts) {
    if (auto result = Holds(message, std::string(part)); !result) return result;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Holds(const std::string& text,
                               const std::string& part) {
  return testing::AssertionResult(
             testing::Value(text, testing::HasSubstr(part)))
         << "looked for \"" << part << "\" in:\n"
         << text;
}

testing::AssertionResult SameBytes(std::string_view actual,
                                   std::string_view expected) {
  if (actual == expected) return testing::AssertionSuccess();
  const auto at = static_cast<size_t>(
      std::ranges::mismatch(actual, expected).in1 - actual.begin());
  const size_t from = at - std::min<size_t>(at, 80);
  const auto excerpt = [from](std::string_view bytes) {
    return absl::CHexEscape(std::string(bytes.substr(from, 200)));
  };
  return testing::AssertionFailure()
         << actual.size() << " bytes for " << expected.size()
         << " expected, which differ at byte " << at << "; from byte " << from
         << ":\n  actual: " << excerpt(actual)
         << "\nexpected: " << excerpt(expected);
}

}  // namespace slimprof::test
