// Scaling and editing, on every backend.

#include "slimprof/transform.h"

#include "slimprof/trim.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

class TransformTest : public testing::TestWithParam<Backend> {
 protected:
  static absl::Status RaiseEachLine(FunctionSamples original,
                                    FunctionEditor copy) {
    original.ForEachRecord([&](LineLocation where, uint64_t /*count*/) {
      copy.AddSamples(where, 1);
      copy.AddTotal(1);
    });
    return absl::OkStatus();
  }
};

TEST_P(TransformTest, ScalesEveryCountButNeverToZero) {
  const Profile profile = Parse(
      "f:100:20\n 1: 59 g:40\n 2: 1\n 3: 0\n 4: i:40\n  1: 40\n", GetParam());
  const Profile scaled = Value(ScaleProfile(profile, 1, 10));
  EXPECT_EQ(ToText(scaled),
            "f:10:2\n 1: 6 g:4\n 2: 1\n 3: 0\n 4: i:4\n  1: 4\n");
  EXPECT_EQ(scaled.backend().name(), GetParam().name());
  EXPECT_EQ(Value(scaled.GetSummary()).total_count, 11U);
}

TEST_P(TransformTest, RefusesAFactorOfZeroAndSilentSaturation) {
  const Profile profile = Parse("f:2:0\n 1: 2\n", GetParam());
  EXPECT_ERROR(ScaleProfile(profile, 0), "may be 0");
  EXPECT_ERROR(ScaleProfile(profile, 1, 0), "may be 0");
  EXPECT_ERROR(ScaleProfile(profile, UINT64_MAX), "saturated");
  std::vector<std::string> warnings;
  EXPECT_OK(
      ScaleProfile(profile, UINT64_MAX, 1, {.warn = CollectInto(warnings)}));
  EXPECT_EQ(warnings.size(), 1U);
}

TEST_P(TransformTest, KeepsContextsChecksumsAndSymbols) {
  const std::string text =
      "[m:1 @ f]:8:2\n 1: 8\n !CFGChecksum: 5\n[m]:4:0\n 1: 4\n !CFGChecksum: "
      "6\n";
  Profile profile = Parse(text, GetParam());
  ASSERT_OK(profile.AddSymbols({"cold"}));
  const Profile scaled = Value(ScaleProfile(profile, 2));
  EXPECT_EQ(ToText(scaled),
            "[m:1 @ f]:16:4\n 1: 16\n !CFGChecksum: 5\n[m]:8:0\n 1: 8\n "
            "!CFGChecksum: 6\n");
  EXPECT_TRUE(scaled.HasSymbol("cold"));
  const Profile edited = Value(EditFunctions(profile, RaiseEachLine));
  EXPECT_EQ(ToText(edited),
            "[m:1 @ f]:9:2\n 1: 9\n !CFGChecksum: 5\n[m]:5:0\n 1: 5\n "
            "!CFGChecksum: 6\n");
  EXPECT_TRUE(edited.HasSymbol("cold"));
  EXPECT_EQ(edited.backend().name(), GetParam().name());
  EXPECT_EQ(Value(edited.GetSummary()).total_count, 14U);
  EXPECT_EQ(ToText(profile), text);
}

TEST_P(TransformTest, EditsMayEraseAndAddNames) {
  const auto rename_callees = [](FunctionSamples original,
                                 FunctionEditor copy) {
    absl::Status status;
    original.ForEachCallTarget(
        [&](LineLocation where, Name callee, uint64_t count) {
          std::string text;
          copy.EraseCallTarget(where, callee.Ref(text));
          status.Update(copy.AddCallTarget(where, "added", count));
        });
    return status;
  };
  const Profile profile = Parse("f:9:0\n 1: 9 g:5 h:4\n", GetParam());
  EXPECT_EQ(ToText(Value(EditFunctions(profile, rename_callees))),
            "f:9:0\n 1: 9 added:9\n");
}

TEST_P(TransformTest, StopsAtTheFirstErrorOfAnEdit) {
  int calls = 0;
  EXPECT_ERROR(EditFunctions(Parse("f:1:0\ng:1:0\n", GetParam()),
                             [&](FunctionSamples, FunctionEditor) {
                               ++calls;
                               return absl::AbortedError("enough");
                             }),
               "enough");
  EXPECT_EQ(calls, 1);
}

TEST_P(TransformTest, ATrimmedProfileKeepsTheSummaryOfTheWhole) {
  const Profile whole = Parse("f:60:0\n 1: 60\ng:40:0\n 1: 40\n", GetParam());
  const Profile top = Value(TrimProfile(whole, {.top = 1})).profile;
  EXPECT_EQ(Value(Value(ScaleProfile(top, 3)).GetSummary()).total_count, 300U);
  EXPECT_EQ(
      Value(Value(EditFunctions(top, RaiseEachLine)).GetSummary()).total_count,
      100U);
}

INSTANTIATE_TEST_SUITE_P(All, TransformTest, testing::ValuesIn(Backends()),
                         BackendName);

}  // namespace
}  // namespace slimprof::test
