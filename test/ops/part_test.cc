// A part of a profile keeps the summary of the whole, and a true symbol list.

#include <string>
#include <vector>

#include "slimprof/backends/sortedvec.h"
#include "slimprof/layout.h"
#include "slimprof/merge.h"
#include "slimprof/read.h"
#include "slimprof/select.h"
#include "slimprof/trim.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

constexpr const char* kWhole =
    "stir:900:1\n 1: 900\nsift:90:1\n 1: 60\n 2: tap:30\n  1: 30\ndrip:9:1\n "
    "1: 9\n";

Profile Reread(const Profile& profile, Backend backend) {
  return Parse(Value(SerializeProfile(profile)), backend);
}

uint64_t TotalCount(const Profile& profile) {
  return Value(profile.GetSummary()).total_count;
}

Profile Listed(Backend backend) {
  Profile profile = Parse(kWhole, backend);
  const std::vector<std::string_view> symbols = {"drip", "idle", "stir", "tap"};
  EXPECT_OK(profile.AddSymbols(symbols));
  return profile;
}

class Part : public testing::TestWithParam<Backend> {};

TEST_P(Part, KeepsTheSummaryInMemoryInFilesAndThroughOperations) {
  const Profile part =
      Value(TrimProfile(Parse(kWhole, GetParam()), {.top = 1})).profile;
  EXPECT_EQ(TotalCount(part), 999);
  EXPECT_EQ(Value(part.ComputeSummary()).total_count, 900);
  const Profile file = Reread(part, GetParam());
  EXPECT_EQ(TotalCount(Reread(file, GetParam())), 999);
  EXPECT_EQ(TotalCount(Reread(Value(Flatten(file)), GetParam())), 999);
}

TEST_P(Part, KeepsTheThresholdsThoughFlatteningOutgrowsTheWhole) {
  const Profile whole =
      Parse("f:90:1\n 1: 10\n 2: a:80\n  1: 80\ng:1:1\n 1: 1\n", GetParam());
  const Profile part = Value(TrimProfile(whole, {.top = 1})).profile;
  const Profile flat =
      Reread(Reread(Value(Flatten(part)), GetParam()), GetParam());
  EXPECT_EQ(Value(flat.GetSummary()).rows, Value(whole.GetSummary()).rows);
  EXPECT_TRUE(Value(CheckProfile(flat, std::nullopt)).suspicions.empty());
}

TEST_P(Part, OfContextsIsKnownThoughEveryFunctionIsLeft) {
  const Profile whole =
      Parse("[a:1 @ f]:90:1\n 1: 90\n[b:1 @ f]:9:1\n 1: 9\n", GetParam());
  const Profile file =
      Reread(Value(TrimProfile(whole, {.top = 1})).profile, GetParam());
  EXPECT_EQ(TotalCount(Reread(file, GetParam())), 99);
}

TEST_P(Part, OfContextsIsNoneIfOnlyContextsWithoutSamplesWent) {
  const Profile whole = Parse(
      "[a:1 @ f]:90:1\n 1: 90\n[b:1 @ f]:0:900\n 1: 0\n 2: 0\n", GetParam());
  const Profile file =
      Reread(Value(TrimProfile(whole, {.top = 1})).profile, GetParam());
  const Summary stored = Value(file.GetSummary());
  EXPECT_EQ(stored.num_counts, 1U);
  EXPECT_EQ(stored.max_function_count, 1U);
  EXPECT_EQ(stored.Threshold(990000), 90U);
}

TEST_P(Part, EndsWhenSamplesAreRemovedByName) {
  const Profile whole = Parse(kWhole, GetParam());
  const auto is_drip = [](const std::string& name) { return name == "drip"; };
  EXPECT_EQ(
      TotalCount(
          Value(TrimProfile(whole, {.remove = is_drip, .top = 1})).profile),
      990);
  const Profile part = Value(TrimProfile(whole, {.top = 2})).profile;
  EXPECT_EQ(TotalCount(Value(FilterFunctions(
                part, [](const std::string& name) { return name == "sift"; }))),
            90);
}

TEST_P(Part, ListsOnlyNamesThatItMentionsOrThatNeverRan) {
  const Profile part =
      Value(TrimProfile(Listed(GetParam()), {.top = 1})).profile;
  EXPECT_TRUE(part.HasSymbol("stir"));
  EXPECT_TRUE(part.HasSymbol("idle"));
  EXPECT_EQ(part.symbol_count(), 2);

  const std::vector<std::string> names = {"stir", "tap", "idle"};
  const Profile selection = Value(
      SelectFunctions(Listed(GetParam()), {.functions = names}, GetParam()));
  EXPECT_FALSE(selection.HasSymbol("tap"));
  EXPECT_FALSE(selection.HasSymbol("drip"));
  EXPECT_TRUE(selection.HasSymbol("idle"));
}

TEST_P(Part, NeverLosesTheListWithItsLastName) {
  Profile whole = Parse(kWhole, GetParam());
  ASSERT_OK(whole.AddSymbols({"drip"}));
  const auto lists_only = [](const Profile& profile, std::string_view name) {
    const Profile file = Reread(profile, ArenaBackend());
    return file.symbol_count() == 1 && file.HasSymbol(name);
  };
  EXPECT_TRUE(
      lists_only(Value(TrimProfile(whole, {.top = 1})).profile, "<none>"));

  std::vector<std::string> names = {"stir"};
  Profile part = Value(SelectFunctions(whole, {names}, GetParam()));
  EXPECT_TRUE(lists_only(part, "<none>"));
  for (const auto& [more, listed] :
       {std::pair("sift", "<none>"), std::pair("drip", "drip")}) {
    names = {more};
    ASSERT_OK(SelectMoreFunctions(whole, {names}, part));
    EXPECT_TRUE(lists_only(part, listed));
  }

  Profile bare = Value(SelectFunctions(whole, {names}, GetParam()));
  bare.ClearSymbols();
  names = {"stir"};
  ASSERT_OK(SelectMoreFunctions(whole, {names}, bare));
  EXPECT_EQ(bare.symbol_count(), 0);

  const std::vector<MergeInput> inputs = {
      {.name = "whole", .open = [&](const ReadOptions&) {
         return whole.ConvertTo(GetParam());
       }}};
  const auto renamed = [&](NameRef to) {
    return Value(MergeProfiles(
        inputs, GetParam(), {.rename = [to](std::string_view name) {
          return name == "drip" ? std::optional(to) : std::nullopt;
        }}));
  };
  EXPECT_TRUE(lists_only(renamed("drop"), "drop"));
  EXPECT_TRUE(lists_only(renamed(GuidOf("drop")), "<none>"));
}

INSTANTIATE_TEST_SUITE_P(All, Part, testing::ValuesIn(Backends()), BackendName);

TEST(Edits, KeepTheSummaryOfASelectionButNotThatOfAWhole) {
  Profile whole = Reread(Parse(kWhole), SortedVecBackend());
  const std::vector<std::string> names = {"stir"};
  Profile selection =
      Value(SelectFunctions(whole, {.functions = names}, SortedVecBackend()));
  Profile file = Reread(selection, SortedVecBackend());
  for (Profile* profile : {&whole, &selection, &file}) {
    Value(profile->Edit("stir")).AddSamples({1}, 5000);
    Value(profile->Edit("stir")).AddSamples({2}, 1);
  }
  EXPECT_EQ(TotalCount(whole), 6000);
  // In a file, the figures are raised to cover the part. The thresholds stay.
  const Summary written = Value(Reread(selection, ArenaBackend()).GetSummary());
  EXPECT_EQ(written.rows, Value(selection.GetSummary()).rows);
  EXPECT_EQ(written.total_count, 900 + 5000 + 1);
  EXPECT_EQ(TotalCount(file), 999);
}

TEST(Edits, LeaveASelectionAPartHoweverManyFunctionsTheyAdd) {
  const Profile whole = Parse(kWhole);
  const std::vector<std::string> names = {"stir"};
  Profile part = Value(SelectFunctions(whole, {names}, SortedVecBackend()));
  for (const char* name : {"a", "b", "c"}) {
    EXPECT_OK(part.Edit(name).status());
    const Profile file =
        Reread(Reread(part, SortedVecBackend()), SortedVecBackend());
    EXPECT_EQ(Value(file.GetSummary()).rows, Value(whole.GetSummary()).rows);
    EXPECT_TRUE(Value(CheckProfile(file, std::nullopt)).suspicions.empty());
  }
}

TEST(Edits, DoNotWriteAnErasedFunctionAsNeverRun) {
  Profile profile = Listed(SortedVecBackend());
  EXPECT_TRUE(Value(profile.Erase("drip")));
  const Profile file = Reread(profile, ArenaBackend());
  EXPECT_FALSE(file.HasSymbol("drip"));
  EXPECT_EQ(file.symbol_count(), 3);
}

TEST(Renaming, TakesAGuidAlongWithItsTextInAnyOrder) {
  const std::string text = "old:1:1\n 1: 1\n";
  const std::string hashed =
      Value(SerializeProfile(Parse(text), {.use_md5 = true}));
  const auto input = [](const std::string& bytes) {
    return MergeInput{.name = "in", .open = [bytes](const ReadOptions&) {
                        return ParseProfile(bytes, "in", ArenaBackend());
                      }};
  };
  const MergeOptions options{.rename = [](std::string_view name) {
    return name == "old" ? std::optional<NameRef>("new") : std::nullopt;
  }};
  // More inputs than are added up at once.
  for (const size_t position : {0, 99}) {
    std::vector<MergeInput> inputs(100, input(hashed));
    inputs[position] = input(text);
    EXPECT_EQ(ToText(Value(MergeProfiles(inputs, ArenaBackend(), options))),
              "new:100:100\n 1: 100\n");
  }
}

}  // namespace
}  // namespace slimprof::test
