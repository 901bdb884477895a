// Edits that the conformance check does not make.

#include "absl/strings/str_cat.h"
#include "slimprof/select.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

class EditTest : public testing::TestWithParam<Backend> {};

TEST_P(EditTest, CreatesAndErasesContexts) {
  Profile profile =
      Value(Profile::Create(GetParam(), {.context_sensitive = true}));
  const std::vector<Frame> frames = {{"m", {1, 2}}, {"f"}};
  Value(profile.Edit(frames)).AddSamples({1}, 4);
  Value(profile.Edit(frames)).AddTotal(9);
  Value(profile.Edit("m")).AddTotal(1);
  EXPECT_EQ(ToText(profile), "[m:1.2 @ f]:9:0\n 1: 4\n[m]:1:0\n");
  EXPECT_TRUE(Value(profile.Erase("m")));
  EXPECT_EQ(ToText(profile), "[m:1.2 @ f]:9:0\n 1: 4\n");
  EXPECT_FALSE(Value(Profile::Create(GetParam())).Edit(frames).ok());
}

// After the first edit, the part has as many samples and functions as the
// whole.
TEST_P(EditTest, APartWithContextsStaysOneThroughEdits) {
  const Profile whole = Parse("[f]:10:0\n 1: 10\n[g]:90:0\n 1: 90\n");
  const std::vector<std::string> names = {"f"};
  Profile part =
      Value(SelectFunctions(whole, {.functions = names}, GetParam()));
  Value(part.Edit("h")).AddSamples({1}, 90);
  Value(part.Edit("h")).AddSamples({2}, 1);
  EXPECT_EQ(Value(part.GetSummary()), Value(whole.GetSummary()));
}

TEST_P(EditTest, TakesANameAndItsGuidForOne) {
  Profile profile = Parse("f:1:0\n 1: i:2\n", GetParam());
  Value(Value(profile.Edit(GuidOf("f"))).Inlinee({1}, GuidOf("i"))).AddTotal(5);
  EXPECT_EQ(ToText(profile), "f:1:0\n 1: i:7\n");
}

TEST_P(EditTest, KeepsHandlesValidWhileOthersGrow) {
  Profile profile = Value(Profile::Create(GetParam()));
  FunctionEditor function = Value(profile.Edit("f"));
  FunctionEditor inlinee = Value(function.Inlinee({500}, "i"));
  for (uint32_t i = 0; i < 300; ++i) {
    ASSERT_OK(profile.Edit(absl::StrCat("g", i)));
    ASSERT_OK(function.Inlinee({i}, "i"));
  }
  inlinee.AddTotal(3);
  EXPECT_EQ(function.samples().FindInlinee({500}, "i").value().total(), 3U);
  EXPECT_FALSE(inlinee.AddHead(1).ok());
}

TEST_P(EditTest, SetsCountsAndLeavesAllElse) {
  Profile profile =
      Parse("f:30:4\n 1: 10 g:7\n 2: i:20\n  1: 20\n", GetParam());
  FunctionEditor function = Value(profile.Edit("f"));
  function.SetTotal(8);
  EXPECT_OK(function.SetHead(2));
  function.SetSamples({1}, 0);
  function.SetSamples({3}, 5);
  FunctionEditor inlinee = Value(function.Inlinee({2}, "i"));
  inlinee.SetTotal(3);
  EXPECT_ERROR(inlinee.SetHead(1), "an inlinee has no head count");
  EXPECT_EQ(ToText(profile), "f:8:2\n 1: 0 g:7\n 3: 5\n 2: i:3\n  1: 20\n");
  EXPECT_EQ(Value(profile.GetSummary()).total_count, 25U);
}

TEST_P(EditTest, LeavesOutAConflictingChecksum) {
  Profile profile = Parse("f:1:0\n 1: 1\n !CFGChecksum: 7\n", GetParam());
  const Profile other = Parse("f:5:0\n 1: 5\n !CFGChecksum: 8\n");
  std::vector<std::string> warnings;
  ASSERT_OK(
      Value(profile.Edit("f"))
          .Merge(Value(other.Find("f")).value(), 1, CollectInto(warnings)));
  EXPECT_EQ(ToText(profile), "f:1:0\n 1: 1\n !CFGChecksum: 7\n");
  EXPECT_EQ(warnings.size(), 1U);
}

TEST_P(EditTest, GivesAttributesOnlyToANodeThatItCreates) {
  const Profile other = Parse(
      "f:5:1\n 1: old:2\n  !Attributes: 2\n 1: young:3\n  !Attributes: 2\n "
      "!Attributes: 2\n");
  const FunctionSamples added = Value(other.Find("f")).value();
  Profile profile = Parse("f:0:0\n 1: old:0\n", GetParam());
  ASSERT_OK(Value(profile.Edit("f")).Merge(added));
  // As llvm-profdata and MergeProfiles() add the two.
  EXPECT_EQ(ToText(profile),
            "f:5:1\n 1: old:2\n 1: young:3\n  !Attributes: 2\n");

  FunctionEditor created = Value(profile.Edit("g"));
  ASSERT_OK(created.Merge(added));
  EXPECT_EQ(created.samples().attributes(), 2U);
  FunctionEditor second = Value(profile.Edit("h"));
  const Profile empty = Parse("h:0:0\n");
  ASSERT_OK(second.Merge(Value(empty.Find("h")).value()));
  ASSERT_OK(second.Merge(added));
  EXPECT_EQ(second.samples().attributes(), 0U);
}

std::vector<Backend> EditableBackends() {
  std::vector<Backend> backends = Backends();
  std::erase_if(backends, [](Backend backend) { return !backend.editable(); });
  return backends;
}

INSTANTIATE_TEST_SUITE_P(Editable, EditTest,
                         testing::ValuesIn(EditableBackends()), BackendName);

}  // namespace
}  // namespace slimprof::test
