// What the caller's thread sees of the library's workers, and needs for itself.

#include <atomic>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "base/parallel.h"
#include "base/thread.h"
#include "gtest/gtest.h"
#include "slimprof/output.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

using internal::RunTasks;
using internal::Work;

TEST(Slices, CoverEachItemOnce) {
  using internal::Slices;
  EXPECT_EQ((Slices{0, 4}.size()), 0U);
  EXPECT_EQ((Slices{8, 4}.size()), 2U);
  const Slices slices{9, 4};
  ASSERT_EQ(slices.size(), 3U);
  EXPECT_EQ(slices[1], (std::pair<size_t, size_t>(4, 8)));
  EXPECT_EQ(slices[2], (std::pair<size_t, size_t>(8, 9)));
}

TEST(Workers, AnExceptionOfAnotherThreadReachesTheCaller) {
  std::atomic<bool> thrown = false;
  const auto run = [&](size_t worker, size_t /*task*/) {
    if (worker != 0) {
      thrown = true;
      throw std::domain_error("a worker");
    }
    while (!thrown) std::this_thread::yield();
    return absl::OkStatus();
  };
  EXPECT_THROW(RunTasks({8, 4}, run).IgnoreError(), std::domain_error);
}

TEST(Workers, FollowTheBudgetOfBytes) {
  constexpr uint64_t kMiB = 1 << 20;
  EXPECT_EQ((Work{1000, 64, 1}.workers()), 64);
  EXPECT_EQ((Work{3, 64, 1}.workers()), 3);
  EXPECT_EQ((Work{0, 64, 1}.workers()), 1);
  EXPECT_EQ((Work{1000, 64, 100 * kMiB}.workers()), 2);
  EXPECT_EQ((Work{1000, 1, 100 * kMiB}.workers()), 1);
  // A quarter of what the job keeps pays for ten more.
  EXPECT_EQ((Work{1000, 64, 100 * kMiB, 4000 * kMiB}.workers()), 12);
}

TEST(Workers, NoTaskFinishesAfterOneThatThrew) {
  for (const bool while_running : {true, false}) {
    size_t finished = 0;
    const auto run = [&](size_t /*worker*/, size_t task) {
      if (while_running && task == 5) throw std::bad_alloc();
      return absl::OkStatus();
    };
    const auto finish = [&](size_t /*worker*/, size_t task) {
      if (task == 5) throw std::bad_alloc();
      ++finished;
      return absl::OkStatus();
    };
    EXPECT_ERROR(RunTasks({50, 4}, run, finish), "out of memory");
    EXPECT_EQ(finished, 5);
  }
}

class ThrowingOutput final : public Output {
 public:
  absl::Status Append(std::string_view /*bytes*/) override {
    throw std::domain_error("an output");
  }
  absl::Status Commit() override { return absl::OkStatus(); }
};

TEST(Workers, AnOutputOrAHandlerMayThrow) {
  Dice dice(1);
  const std::string text = RandomText(dice, {.functions = 1000, .names = 2000});
  const Profile profile = Parse(text);
  ThrowingOutput output;
  for (const Format format : {Format::kText, Format::kExtendedBinary}) {
    EXPECT_THROW(WriteProfile(profile, output, {.format = format, .threads = 4})
                     .IgnoreError(),
                 std::domain_error);
  }
  const ReadOptions options = {
      .threads = 4, .progress = [](std::string_view, uint64_t, uint64_t) {
        throw std::domain_error("a handler");
      }};
  EXPECT_THROW(ParseProfile(Value(SerializeProfile(profile)), "a",
                            ArenaBackend(), options)
                   .IgnoreError(),
               std::domain_error);
}

// The manual states this need, for a library with and without optimisation.
TEST(Stack, TheGreatestDepthFitsUnsanitized) {
#ifdef NDEBUG
  constexpr size_t kStatedBytes = size_t{2} << 20U;
#else
  constexpr size_t kStatedBytes = size_t{6} << 20U;
#endif
  std::string text = "f:1:1\n";
  for (size_t i = 1; i <= 2000; ++i) text += std::string(i, ' ') + "1: g:1\n";
  const auto convert = [&] {
    for (const Backend backend : Backends()) {
      const Profile profile = Parse(text, backend);
      EXPECT_TRUE(SameBytes(ToText(profile), text));
      for (const Format format : {Format::kExtendedBinary, Format::kGcov}) {
        const std::string bytes =
            Value(SerializeProfile(profile, {.format = format}));
        EXPECT_OK(Parse(bytes, backend).ComputeSummary());
      }
    }
  };
  EXPECT_TRUE(internal::Thread(convert, kStatedBytes).started());
}

}  // namespace
}  // namespace slimprof::test
