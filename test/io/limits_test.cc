// Profiles at and past the stated limits.

#include <sys/resource.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "slimprof/compare.h"
#include "slimprof/layout.h"
#include "slimprof/merge.h"
#include "slimprof/read.h"
#include "slimprof/trim.h"
#include "support/checks.h"
#include "support/growth.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

std::string Inlined(size_t depth) {
  std::string text = "f:1:1\n";
  for (size_t i = 1; i <= depth; ++i)
    absl::StrAppend(&text, std::string(i, ' '), "1: g:1\n");
  return text + std::string(depth + 1, ' ') + "1: 1\n";
}

std::string Called(size_t frames) {
  std::string text = "[";
  for (size_t i = 1; i < frames; ++i)
    absl::StrAppend(&text, "f", i % 7, ":1 @ ");
  return text + "g]:1:1\n 1: 1\n";
}

absl::Status Read(const std::string& bytes) {
  return ParseProfile(bytes, "in", ArenaBackend()).status();
}

class AtTheLimit : public testing::TestWithParam<Backend> {
 protected:
  // Every operation, on a worker thread's stack. Returns the profile's census.
  static Census Exercise(const std::string& text) {
    Census census;
    std::jthread([&] {
      const Profile profile =
          Parse(Value(SerializeProfile(Parse(text, GetParam()))), GetParam());
      census = Value(CheckProfile(profile, std::nullopt)).census;
      const MergeInput input{"in", 1,
                             [&](const ReadOptions&) { return Parse(text); }};
      const Profile sum = Value(
          MergeProfiles(std::vector{input, input}, GetParam(), {.threads = 2}));
      EXPECT_EQ(Value(CompareProfiles(profile, sum)).samples.either,
                2 * census.samples);
      EXPECT_EQ(Value(TrimProfile(sum, {.max_call_targets = 1})).after.inlinees,
                census.inlinees);
      EXPECT_OK(Flatten(profile));
      EXPECT_OK(Nest(profile, false));
      EXPECT_OK(CollapseRecursion(profile, kMaxContextFrames));
      EXPECT_OK(RankFunctions(profile, {.count_inlined = true}));
      EXPECT_TRUE(SameBytes(ToText(profile), ToText(Parse(text))));
    }).join();
    return census;
  }
};

TEST_P(AtTheLimit, InlineDepth) {
  EXPECT_EQ(Exercise(Inlined(kMaxInlineDepth)).max_inline_depth,
            kMaxInlineDepth);
}

TEST_P(AtTheLimit, ContextLength) {
  EXPECT_EQ(Exercise(Called(kMaxContextFrames)).functions, 1U);
}

TEST_P(AtTheLimit, NameLength) {
  EXPECT_EQ(Exercise(std::string(kMaxNameBytes, 'n') + ":1:1\n").functions, 1U);
}

TEST_P(AtTheLimit, AMillionRecordsInReverseUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    const size_t records = 1000000 / kGrowthStep * scale;
    std::string text = "f:1:1\n";
    for (size_t i = records; i-- > 0;)
      absl::StrAppend(&text, " ", i / 100, ".", i % 100, ": 1\n");
    return CpuTimeOf([&] { EXPECT_EQ(Exercise(text).records, records); });
  }));
}

TEST_P(AtTheLimit, ManyTargetsAndInlineesAtOneLocationUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    constexpr size_t kFirst = 100000;  // All names have six digits.
    const size_t count = 1600 * scale;
    std::string targets = "f:1:1\n 1: 1";
    std::string inlinees = "\n";
    for (size_t i = kFirst + count; i-- > kFirst;) {
      absl::StrAppend(&targets, " t", i, ":", i % 1000);
      absl::StrAppend(&inlinees, " 2: i", i, ":1\n");
    }
    return CpuTimeOf([&] {
      const Census census = Exercise(targets + inlinees);
      EXPECT_EQ(census.call_targets, count);
      EXPECT_EQ(census.inlinees, count);
      const Profile profile = Parse(targets + inlinees, GetParam());
      const FunctionSamples function = Value(profile.Find("f")).value();
      for (size_t i = kFirst; i < kFirst + count; ++i)
        ASSERT_TRUE(function.FindInlinee({2}, absl::StrCat("i", i)));
    });
  }));
}

INSTANTIATE_TEST_SUITE_P(All, AtTheLimit, testing::ValuesIn(Backends()),
                         BackendName);

TEST(PastTheLimit, ARepeatedSubtreeCountsAtItsNewDepth) {
  const std::string raw = Value(SerializeProfile(
      Parse("f:1:1\ng:1:1\nh:1:1\n"), {.format = Format::kRawBinary}));
  const auto function = [](char name, size_t depth) {
    std::string bytes = {1, name, 1, 0};
    for (size_t i = 0; i < depth; ++i) bytes.append("\1\1\0\0\1\0", 6);
    return bytes + '\0';
  };
  const std::string header = raw.substr(0, raw.size() - 15);
  EXPECT_OK(Read(header + function(0, 1500) + function(1, kMaxInlineDepth) +
                 function(2, 20)));
  EXPECT_ERROR(Read(header + function(0, 1500) +
                    function(1, kMaxInlineDepth + 1) + function(2, 20)),
               "2000");
}

TEST(PastTheLimit, TextIsRefused) {
  EXPECT_ERROR(
      Read(Inlined(kMaxInlineDepth + 1) + std::string(200, 'n') + ":1:1\n"),
      "in:2002", "2000");
  EXPECT_ERROR(Read(Called(kMaxContextFrames + 1)), "in:1", "2000");
  EXPECT_ERROR(Read(std::string(kMaxNameBytes + 1, 'n') + ":1:1\n"), "in:1",
               "1048576");
}

// Exits with 0 if the message has `cause`, in a process that may map only 1 GB.
[[noreturn]] void ReadUnderACap(const std::string& bytes, const char* cause) {
  const rlimit cap = {.rlim_cur = 1000000000, .rlim_max = 1000000000};
  setrlimit(RLIMIT_AS, &cap);
  const std::string message = Read(bytes).ToString();
  std::fputs(message.c_str(), stderr);
  _exit(message.find(cause) == std::string::npos ? 1 : 0);
}

TEST(PastTheLimit, HugeClaimsAllocateNothingUnsanitized) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::string huge = "\xff\xff\xff\xff\x07";  // 2^31 - 1.
  const std::string raw =
      Value(SerializeProfile(Parse("f:1:1\n"), {.format = Format::kRawBinary}));
  // It ends with 1, "f\0", head, name, total, 0 records and 0 inlinees.
  const auto with_count_at = [&](size_t from_end) {
    return std::string(raw).replace(raw.size() - from_end, 1, huge);
  };
  for (const size_t from_end : {8, 2, 1}) {
    EXPECT_EXIT(ReadUnderACap(with_count_at(from_end), "2147483647"),
                testing::ExitedWithCode(0), "");
  }

  std::string deep = raw.substr(0, raw.size() - 1);
  for (int i = 0; i < 1000000; ++i) deep.append("\1\1\0\0\1\0", 6);
  EXPECT_EXIT(ReadUnderACap(deep + '\0', "2000"), testing::ExitedWithCode(0),
              "");

  std::string compressed =
      Value(SerializeProfile(Parse("f:1:1\n"), {.compress = true}));
  FileInfo file;
  ASSERT_OK(
      ParseProfile(compressed, "in", ArenaBackend(), {.file_info = &file}));
  const std::string sizes =
      huge + static_cast<char>(file.sections[1].size - huge.size() - 1);
  compressed.replace(file.sections[1].offset, sizes.size(), sizes);
  EXPECT_EXIT(ReadUnderACap(compressed, "2147483647"),
              testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace slimprof::test
