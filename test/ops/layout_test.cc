// Operations on contexts, with results worked out by hand, on every backend.

#include "slimprof/layout.h"

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/losses.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

class LayoutTest : public testing::TestWithParam<Backend> {
 protected:
  static Profile Load(std::string_view text) { return Parse(text, GetParam()); }
  static std::string Text(absl::StatusOr<Profile> result) {
    const Profile profile = Value(std::move(result));
    EXPECT_EQ(profile.backend().name(), GetParam().name());
    return ToText(profile);
  }
};

TEST_P(LayoutTest, FlattensInlineesAndKeepsAllVtables) {
  EXPECT_EQ(
      Text(Flatten(Load("f:30:1\n 1: 10\n 2: i:20\n  1: 5\n  2: 15\n  2: "
                        "vtables V:1\ni:4:0\n 2: 4\n 2: vtables V:2\n"))),
      "i:24:5\n 1: 5\n 2: 19\n 2: vtables V:3 \nf:15:10\n 1: 10\n 2: 5 i:5\n");
}

TEST_P(LayoutTest, FlattensContextsAndWarnsOfAConflict) {
  std::vector<std::string> warnings;
  const Profile profile = Load(
      "[m:1 @ f]:4:1\n !CFGChecksum: 7\n[m:2 @ f]:3:1\n !CFGChecksum: 8\n[n:1 "
      "@ f]:2:1\n !CFGChecksum: 7\n");
  EXPECT_EQ(Text(Flatten(profile, {.warn = CollectInto(warnings)})),
            "f:6:2\n !CFGChecksum: 7\n");
  EXPECT_EQ(warnings.size(), 1U);
}

TEST_P(LayoutTest, NestsWithoutLosingOtherTargets) {
  EXPECT_EQ(Text(Nest(Load("[m]:3:1\n 1: 3 f:3 g:9\n[m:1 @ f]:10:3\n 1: 10\n"),
                      false)),
            "m:10:1\n 1: 0 g:9\n 1: f:10\n  1: 10\n");
}

TEST_P(LayoutTest, TrimsAndMergesColdContexts) {
  const Profile profile =
      Load("[a:1 @ f]:10:0\n[b:1 @ f]:6:0\n[c:1 @ f]:5:0\n[c:1 @ g]:1:0\n");
  EXPECT_EQ(Text(ReduceColdContexts(profile, {.threshold = 10, .trim = true})),
            "[a:1 @ f]:10:0\n");
  EXPECT_EQ(Text(ReduceColdContexts(profile, {.threshold = 10, .merge = true})),
            "[f]:11:0\n[a:1 @ f]:10:0\n[g]:1:0\n");
  EXPECT_EQ(Text(ReduceColdContexts(
                profile, {.threshold = 10, .trim = true, .merge = true})),
            "[f]:11:0\n[a:1 @ f]:10:0\n");
}

TEST_P(LayoutTest, TrimsColdFunctionsOfAPlainProfile) {
  const Profile profile = Load("f:10:0\n 1: 10\ng:9:0\n 1: 9\n");
  for (const bool merge : {false, true}) {
    EXPECT_EQ(Text(ReduceColdContexts(
                  profile, {.threshold = 10, .trim = true, .merge = merge})),
              "f:10:0\n 1: 10\n");
  }
  EXPECT_EQ(Text(ReduceColdContexts(profile, {.threshold = 10, .merge = true})),
            ToText(profile));
}

TEST_P(LayoutTest, TheChecksumWithTheMostSamplesWins) {
  const LayoutOptions lossy{.warn = internal::IgnoreWarning};
  for (const bool stale_first : {false, true}) {
    const std::string stale = "f]:1:0\n 1: 1\n !CFGChecksum: 7\n";
    const std::string fresh = "f]:30000:0\n 1: 30000\n !CFGChecksum: 8\n";
    const Profile profile =
        Load(absl::StrCat("[a:1 @ ", stale_first ? stale : fresh, "[b:1 @ ",
                          stale_first ? fresh : stale));
    EXPECT_EQ(Text(Nest(profile, false, lossy)),
              "f:30000:0\n 1: 30000\n !CFGChecksum: 8\n");
    EXPECT_EQ(Text(LimitContextDepth(profile, 1, lossy)), "[" + fresh);
    EXPECT_EQ(Text(ReduceColdContexts(
                  profile, {.threshold = 40000, .merge = true}, lossy)),
              "[" + fresh);
  }
  // The cold contexts together outweigh the warm one that they are added to.
  const Profile profile = Load(
      "[f]:10:0\n 1: 10\n !CFGChecksum: 7\n"
      "[a:1 @ f]:9:0\n 1: 9\n !CFGChecksum: 8\n"
      "[b:1 @ f]:9:0\n 1: 9\n !CFGChecksum: 8\n");
  EXPECT_EQ(Text(ReduceColdContexts(profile, {.threshold = 10, .merge = true},
                                    lossy)),
            "[f]:18:0\n 1: 18\n !CFGChecksum: 8\n");
}

TEST_P(LayoutTest, NestsAContextIntoAnInlineeThatIsThere) {
  EXPECT_EQ(
      Text(
          Nest(Load("[m]:9:1\n 1: f:4\n  2: 4\n 2: 5\n[m:1 @ f]:10:3\n 2: 10\n"
                    "[m:1 @ f:3 @ g]:2:1\n 1: 2\n[m:4 @ h:1 @ i]:7:2\n 1: 7\n"),
               false)),
      "m:21:1\n 2: 5\n 1: f:16\n  2: 14\n  3: g:2\n   1: 2\ni:7:2\n 1: 7\n");
}

TEST_P(LayoutTest, LimitsDepth) {
  const Profile profile = Load(
      "[a:1 @ b:2 @ c]:4:1\n 1: 4\n[x:1 @ b:2 @ c]:3:1\n 1: 3\n[b:3 @ "
      "c]:1:0\n");
  EXPECT_EQ(Text(LimitContextDepth(profile, 2)),
            "[b:2 @ c]:7:2\n 1: 7\n[b:3 @ c]:1:0\n");
  EXPECT_ERROR(LimitContextDepth(profile, 0), "frame");
}

TEST_P(LayoutTest, CollapsesCyclesUpToALength) {
  const Profile profile = Load(
      "[a:1 @ b:2 @ a:1 @ b:2 @ c]:4:0\n[a:1 @ b:2 @ b:2 @ b:2 @ c]:2:0\n[b:1 "
      "@ b:2 @ c]:1:0\n");
  EXPECT_EQ(Text(CollapseRecursion(profile, 1)),
            "[a:1 @ b:2 @ a:1 @ b:2 @ c]:4:0\n[a:1 @ b:2 @ c]:2:0\n[b:1 @ b:2 "
            "@ c]:1:0\n");
  EXPECT_EQ(Text(CollapseRecursion(profile, 2)),
            "[a:1 @ b:2 @ c]:6:0\n[b:1 @ b:2 @ c]:1:0\n");
}

// One letter is one frame. For each length, drops the first repeat until there
// is none.
std::string WithoutRepeats(std::string frames, size_t max_cycle) {
  for (size_t cycle = 1; cycle <= max_cycle; ++cycle) {
    for (size_t at = 0; at + (2 * cycle) <= frames.size();) {
      if (frames.compare(at, cycle, frames, at + cycle, cycle) == 0) {
        frames.erase(at, cycle);
        at = 0;
      } else {
        ++at;
      }
    }
  }
  return frames;
}

TEST(CollapseRecursion, AgreesWithTheDefinition) {
  const auto text = [](const std::string& frames) {
    std::string context = "[";
    for (const char frame : frames) context += frame + std::string(":1 @ ");
    return context + "z]:1:0\n";
  };
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string frames(random() % 40, 'a');
    for (char& frame : frames) frame = "abc"[random() % 3];
    const size_t max_cycle = 1 + (random() % 12);
    ASSERT_EQ(ToText(Value(CollapseRecursion(Parse(text(frames)), max_cycle))),
              text(WithoutRepeats(frames, max_cycle)))
        << frames;
  }
}

INSTANTIATE_TEST_SUITE_P(All, LayoutTest, testing::ValuesIn(Backends()),
                         BackendName);

}  // namespace
}  // namespace slimprof::test
