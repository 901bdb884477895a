// Where a file ends: two that were joined, and raw binary that looks cut short.

#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "fuzz/round_trip.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/gcov_file.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

// Every encoding but text, and gcov with a short trailer and with none.
std::vector<std::string> BinaryFilesOf(const std::string& text) {
  std::vector<std::string> files = AllEncodings(text);
  files.erase(files.begin());
  EXPECT_EQ(files.size(), 9U);
  const std::string gcov =
      MakeGcov({{"f", 5}}, {.version = 2, .short_working_set = true});
  files.push_back(gcov);
  files.push_back(MakeGcov({{"f", 5}}, {.timestamps = false}));
  const std::string with_times =
      MakeGcov({{"f", 5}}, {.short_working_set = true});
  files.push_back(with_times.substr(0, with_times.size() - 24));
  return files;
}

TEST(JoinedFiles, TheErrorCountsTheBytesOfTheSecond) {
  // With over 103 names, a second file's version would pass for a name.
  std::string text;
  for (int i = 0; i < 110; ++i) absl::StrAppend(&text, "f", i, ":5:0\n 1: 5\n");
  const std::vector<std::string> files = BinaryFilesOf(text);
  const std::vector<std::string> functions = {"f1"};
  for (const std::string& first : files) {
    ASSERT_OK(ParseProfile(first, "in", ArenaBackend()));
    for (const std::string& second : files) {
      for (const Backend backend : Backends()) {
        EXPECT_ERROR(
            ParseProfile(first + second, "in", backend,
                         {.needed_functions = functions}),
            absl::StrCat("in: byte ", first.size(), ": ", second.size(),
                         " bytes follow the end of the profile"));
      }
    }
  }
}

TEST(JoinedFiles, TextAddsUpOnlyWithText) {
  const std::string text = "f:5:0\n 1: 5\n";
  EXPECT_EQ(ToText(Parse(text + text)), "f:10:0\n 1: 10\n");
  for (const std::string& binary : BinaryFilesOf(text)) {
    EXPECT_ERROR(ParseProfile(text + binary, "in", ArenaBackend()), "in:");
    EXPECT_ERROR(ParseProfile(binary + text, "in", ArenaBackend()), "in: byte");
  }
  // Where gcov has not all of its trailer, text cannot be told from damage.
  const std::vector<std::string> files = AllEncodings(text);
  for (const std::string& binary : std::span(files).subspan(1)) {
    EXPECT_ERROR(ParseProfile(binary + text, "in", ArenaBackend()),
                 "12 bytes follow the end of the profile");
  }
}

TEST(OldRawPart, IsReadWholeInTheWayThatTheErrorNames) {
  const std::string bytes = ReadFile(FixturePath("old/selection.prof"));
  EXPECT_ERROR(ParseProfile(bytes, "in", ArenaBackend()),
               "counts 3 functions, but the file ends after 2", "--assume-part",
               "ReadOptions::assume_part");
  for (const Backend backend : Backends()) {
    const Profile part =
        Value(ParseProfile(bytes, "in", backend, {.assume_part = true}));
    const Profile converted = Parse(Value(SerializeProfile(part)));
    EXPECT_EQ(
        ToText(converted),
        "warm:70:7\n 1: 40 hot:9\n 2: leaf:30\n  1: 30\ncold:5:1\n 1: 5\n");
    EXPECT_EQ(Value(converted.GetSummary()).total_count, 900U + 40 + 30 + 5);
  }
  EXPECT_ERROR(ParseProfile(bytes.substr(0, bytes.size() - 1), "in",
                            ArenaBackend(), {.assume_part = true}),
               "truncated");
  EXPECT_ERROR(
      ParseProfile(bytes + bytes, "in", ArenaBackend(), {.assume_part = true}),
      "157 bytes follow the end of the profile");
}

}  // namespace
}  // namespace slimprof::test
