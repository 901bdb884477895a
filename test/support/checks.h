// Assertions on statuses, and skips for what a machine may lack.
#ifndef SLIMPROF_TEST_SUPPORT_CHECKS_H_
#define SLIMPROF_TEST_SUPPORT_CHECKS_H_

#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value. An error ends the test, with its message.
template <typename T>
T Value(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

testing::AssertionResult IsOk(const absl::Status& status);
// Whether `status` is an error whose message contains all of `parts`.
testing::AssertionResult IsError(const absl::Status& status,
                                 std::initializer_list<std::string_view> parts);

// HasSubstr() as a result, so that GoogleMock is compiled only once.
testing::AssertionResult Holds(const std::string& text,
                               const std::string& part);

// Equality of large outputs: a failure shows only the first difference.
testing::AssertionResult SameBytes(std::string_view actual,
                                   std::string_view expected);

}  // namespace slimprof::test

#define EXPECT_OK(result) \
  EXPECT_TRUE(::slimprof::test::IsOk(::slimprof::test::StatusOf(result)))
#define ASSERT_OK(result) \
  ASSERT_TRUE(::slimprof::test::IsOk(::slimprof::test::StatusOf(result)))
#define EXPECT_ERROR(result, ...)                                           \
  EXPECT_TRUE(::slimprof::test::IsError(::slimprof::test::StatusOf(result), \
                                        {__VA_ARGS__}))

// Skips the test, or fails it if SLIMPROF_NO_SKIP is set.
#define REQUIRE_THAT(condition, what)                   \
  do {                                                  \
    if (!(condition)) {                                 \
      if (std::getenv("SLIMPROF_NO_SKIP") != nullptr) { \
        FAIL() << "needs " << (what);                   \
      }                                                 \
      GTEST_SKIP() << "needs " << (what);               \
    }                                                   \
  } while (false)
#define REQUIRE_PROGRAM(name) \
  REQUIRE_THAT(::slimprof::test::HasProgram(name), name)
// Takes the folder that the test reads, or nothing for the whole corpus.
#define REQUIRE_CORPUS(...)                              \
  REQUIRE_THAT(::slimprof::test::HasCorpus(__VA_ARGS__), \
               "the corpus of real profiles")

#endif  // SLIMPROF_TEST_SUPPORT_CHECKS_H_
