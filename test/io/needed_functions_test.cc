// A reader that is told which functions are needed, and one that only lists
// names.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/read.h"
#include "slimprof/select.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

absl::StatusOr<Profile> ReadNeeded(const std::string& bytes,
                                   const std::vector<std::string>& names) {
  return ParseProfile(bytes, "in", LazyBackend(), {.needed_functions = names});
}

std::string Selected(const Profile& profile,
                     const std::vector<std::string>& names) {
  return Value(SerializeProfile(
      Value(SelectFunctions(profile, {names}, ArenaBackend()))));
}

TEST(NeededFunctionsTest, TextKeepsTheSummaryThatLlvmGivesTheWholeFile) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  const TempDir dir;
  size_t left_out = 0;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const std::string path =
        dir.Write("in", RandomText(dice, {.probes = seed % 2 == 0,
                                          .attributes = seed % 3 == 0,
                                          .functions = 30,
                                          .names = 60}));
    const Profile judged = Parse(LlvmMerge({"--extbinary", path}));
    const std::vector<std::string> names = {RandomName(1), RandomName(5),
                                            RandomName(9), "absent"};
    const std::string sorted = LlvmMerge({"--text", path});
    for (const std::string& text :
         {ReadFile(path), sorted,
          absl::StrReplaceAll(sorted, {{"\n", "\r\n"}})}) {
      const Profile part = Value(ReadNeeded(text, names));
      left_out += judged.size() - part.size();
      EXPECT_EQ(Value(part.GetSummary()), Value(judged.GetSummary()));
      EXPECT_TRUE(
          SameBytes(Selected(part, names), Selected(Parse(text), names)));
    }
  }
  EXPECT_GT(left_out, 100U);
}

TEST(NeededFunctionsTest, RepeatsThatAreLeftOutStillAddUp) {
  for (const char* others :
       {"g:9:1\n 1: 4\ng:9:1\n 1: 5\n", "g:9:2\n 1: 4\n 1: 5\n",
        "g:9:2\n 1: i:4\n  1: 4\n 1: i:5\n  1: 5\n"}) {
    const Summary summary = Value(
        Value(ReadNeeded(absl::StrCat("f:1:1\n 1: 1\nh:0:0\n", others), {"f"}))
            .GetSummary());
    EXPECT_EQ(summary.max_count, 9U) << others;
    EXPECT_EQ(summary.max_function_count, 2U) << others;
    EXPECT_EQ(summary.num_functions, 3U) << others;
  }
}

TEST(NeededFunctionsTest, DamageInAFunctionThatIsLeftOutIsAnError) {
  using std::string_literals::operator""s;
  for (const std::string& line :
       {" 1: x y\n"s, " 70000: 1\n"s, " 1: i\rj:1\n"s, " 1: 1 i\0j:1\n"s})
    EXPECT_ERROR(ReadNeeded("f:1:1\n 1: 1\ng:1:1\n" + line, {"f"}), "in:4: ");
}

TEST(NeededFunctionsTest, FindsAGuidAndAFlowSensitiveLineAmongTheOthers) {
  const std::string guid = absl::StrCat(static_cast<uint64_t>(GuidOf("f")));
  for (const char* first :
       {"g:1:1\n 1.5000: 1\n", "9876543210987:1:1\n 1.5000: 1\n"}) {
    const Profile part =
        Value(ReadNeeded(absl::StrCat(first, guid, ":7:1\n 1: 7\n"), {"f"}));
    EXPECT_EQ(Value(part.Find("f")).value().total(), 7U);
    EXPECT_TRUE(Parse(Value(SerializeProfile(part))).flags().flow_sensitive);
  }
}

TEST(NeededFunctionsTest, ListingNamesDecodesNoFunction) {
  std::string bytes = Value(SerializeProfile(
      Parse("b:9:1\n 1: 4 c:4\n 2: a:5\n  1: 5\nd:1:1\n 16383: 1\n")));
  // A line offset that no longer ends.
  const size_t line = bytes.rfind("\xff\x7f");
  ASSERT_NE(line, std::string::npos);
  bytes.replace(line, 4, 4, '\xff');
  const Profile profile = Parse(bytes, LazyBackend());
  std::string names;
  profile.ForEachName([&](Name name, bool is_function) {
    names += name.ToString() + (is_function ? "() " : " ");
  });
  EXPECT_EQ(names, "a b() c d() ");
  EXPECT_EQ(profile.GetMemoryUsage().nodes, 0U);
  EXPECT_FALSE(profile.Find("d").ok());
}

}  // namespace
}  // namespace slimprof::test
