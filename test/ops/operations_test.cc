// Selection, and the calls behind the commands, on every backend.

#include "absl/strings/str_cat.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/bisect.h"
#include "slimprof/compare.h"
#include "slimprof/merge.h"
#include "slimprof/select.h"
#include "slimprof/trim.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

using Names = std::vector<std::string>;

constexpr const char* kText =
    "f:30:1\n 1: 10 g:7\n 2: i:20\n  1: 20\ng:7:7\n 0: 7\ni:3:0\n 1: 3\n";

TEST(CanonicalName, FollowsThePolicy) {
  const char* name = "f.__uniq.1.part.2.llvm.3";
  EXPECT_EQ(CanonicalName(name, SuffixPolicy::kNone, {}), name);
  EXPECT_EQ(CanonicalName(name, SuffixPolicy::kAll, {}), "f");
  EXPECT_EQ(CanonicalName(name, SuffixPolicy::kSelected, {}), "f");
  EXPECT_EQ(
      CanonicalName(name, SuffixPolicy::kSelected, {.unique_suffixes = true}),
      "f.__uniq.1");
  EXPECT_EQ(CanonicalName("f.llvm.3.cold.1", SuffixPolicy::kSelected, {}),
            "f.llvm.3.cold.1");
}

TEST(BisectProgress, LetsASearchResumeAfterEveryStep) {
  const Profile good = Parse("a:1:0\nb:1:0\nc:1:0\nd:1:0\n");
  const Profile bad = Parse("a:2:0\nb:2:0\nc:2:0\nd:2:0\n");
  Names asked;
  size_t limit = SIZE_MAX;
  const auto judge = [&](const Profile& candidate,
                         size_t) -> absl::StatusOr<Verdict> {
    if (asked.size() == limit) return absl::CancelledError("paused");
    asked.push_back(ToText(candidate));
    return Value(candidate.Find("c"))->total() == 2 ? Verdict::kBad
                                                    : Verdict::kGood;
  };
  ASSERT_OK(Bisect(good, bad, judge));
  const Names at_once = std::exchange(asked, {});

  BisectProgress progress;
  for (limit = 1; limit < at_once.size(); ++limit) {
    EXPECT_ERROR(Bisect(good, bad, judge, &progress), "paused");
    // Both ends have been tried, and then the first half, which passes.
    if (limit == 3) {
      EXPECT_EQ(progress.suspects, (Names{"c", "d"}));
    }
    progress = {progress.verdicts, progress.confirmations};
  }
  const Bisection result = Value(Bisect(good, bad, judge, &progress));
  ASSERT_EQ(result.causes.size(), 1U);
  EXPECT_EQ(result.causes[0].functions, Names{"c"});
  EXPECT_EQ(asked, at_once);
}

class OperationTest : public testing::TestWithParam<Backend> {};

TEST_P(OperationTest, SelectsFromEveryFormatAndAsksForMore) {
  for (const WriteOptions& options :
       std::vector<WriteOptions>{{},
                                 {.use_md5 = true},
                                 {.compress = true},
                                 {.split_layout = true},
                                 {.format = Format::kText},
                                 {.format = Format::kRawBinary},
                                 {.format = Format::kCompactBinary},
                                 {.format = Format::kGcov}}) {
    const Profile file =
        Parse(Value(SerializeProfile(Parse(kText), options)), LazyBackend());
    const Names first = {"f.llvm.9", "absent"};
    Profile part = Value(SelectFunctions(
        file, {.functions = first, .policy = SuffixPolicy::kSelected},
        GetParam()));
    EXPECT_EQ(part.size(), 1U);
    EXPECT_EQ(
        Value(part.Find("f")).value().FindInlinee({2}, "i").value().total(),
        20U);
    const Names more = {"f", "g"};
    ASSERT_OK(SelectMoreFunctions(file, {.functions = more}, part));
    EXPECT_EQ(part.size(), 2U);
    EXPECT_EQ(Value(part.Find("f")).value().total(), 30U);
    EXPECT_EQ(Value(part.Find("g")).value().head(), 7U);
    EXPECT_EQ(Value(part.GetSummary()).total_count, 40U);
  }
}

TEST_P(OperationTest, ReadsAtLeastTheNeededFunctions) {
  std::string text;
  for (int i = 0; i < 2000; ++i) {
    absl::StrAppend(&text, "function_", i, ":", i, ":1\n 1: ", i,
                    i % 2 == 0 ? "\n" : "\n 2: inner:1\n",
                    " !CFGChecksum: ", i + 1, "\n");
  }
  const Profile whole = Parse(text);
  const Names needed = {"function_0",    "function_1999", "function_1743",
                        "function_1744", "inner",         "absent"};
  const std::string hashed = Value(SerializeProfile(whole, {.use_md5 = true}));
  for (const std::string& bytes :
       {Value(SerializeProfile(whole)), hashed,
        Value(SerializeProfile(Parse(hashed))),
        Value(SerializeProfile(whole,
                               {.compress = true, .split_layout = true}))}) {
    const Profile part = Value(
        ParseProfile(bytes, "in", GetParam(), {.needed_functions = needed}));
    EXPECT_LT(part.size(), 100U);
    EXPECT_EQ(Value(part.GetSummary()), Value(whole.GetSummary()));
    const Profile chosen =
        Value(SelectFunctions(part, {.functions = needed}, GetParam()));
    EXPECT_EQ(chosen.size(), 4U);
    EXPECT_EQ(ToText(chosen),
              ToText(Value(SelectFunctions(Parse(bytes), {.functions = needed},
                                           GetParam()))));
  }
}

TEST_P(OperationTest, SelectsContextsThatEndInOrExtendAFunction) {
  const Names names = {"f"};
  const Profile file =
      Parse("[m]:9:0\n[m:1 @ f]:8:0\n[m:1 @ f:2 @ g]:7:0\n[f:3 @ k]:6:0\n",
            GetParam());
  EXPECT_EQ(
      ToText(Value(SelectFunctions(file, {.functions = names}, GetParam()))),
      "[m:1 @ f]:8:0\n[m:1 @ f:2 @ g]:7:0\n");
}

TEST_P(OperationTest, ConcurrentMergeTakesInputsOfAnyBackend) {
  std::vector<MergeInput> inputs;
  inputs.reserve(200);
  for (uint64_t i = 0; i < 200; ++i) {
    inputs.push_back({"in", 1 + (i % 2), [i](const ReadOptions&) {
                        return Parse(kText, Backends()[i % Backends().size()]);
                      }});
  }
  EXPECT_EQ(ToText(Value(MergeProfiles(inputs, GetParam(), {.threads = 4}))),
            "f:9000:300\n 1: 3000 g:2100\n 2: i:6000\n  1: 6000\ng:2100:2100\n "
            "0: 2100\ni:900:0\n 1: 900\n");
}

TEST_P(OperationTest, MergesWithWeightsThatAreNotDecimal) {
  const auto open = [](const ReadOptions&) {
    return Parse("f:10:1\n 1: 10\n");
  };
  std::vector<MergeInput> inputs = {{"a", 1, open, 3}, {"b", 4, open, 7}};
  // 10/3 + 40/7 is 9.05.
  const Profile sum = Value(MergeProfiles(inputs, GetParam()));
  EXPECT_EQ(ToText(sum), "f:9:1\n 1: 9\n");
  EXPECT_EQ(sum.backend(), GetParam());
  inputs[0].weight_divisor = 0;
  EXPECT_ERROR(MergeProfiles(inputs, GetParam()), "must not be 0");
}

TEST_P(OperationTest, InspectsComparesAndTrims) {
  const Profile profile = Parse(kText, GetParam());
  EXPECT_EQ(Value(CheckProfile(profile, std::nullopt)).census.samples, 40U);
  EXPECT_EQ(Value(RankFunctions(profile,
                                {.own_samples = true, .count_inlined = true}))
                .rows[0]
                .samples,
            23U);
  Names streamed;
  EXPECT_OK(StreamFunctions(profile, [&](FunctionSamples function) {
    streamed.push_back(function.name().ToString());
    return absl::OkStatus();
  }));
  EXPECT_EQ(streamed, (Names{"f", "g", "i"}));

  const Trimmed trimmed =
      Value(TrimProfile(profile, {.max_inline_depth = 0, .top = 2}));
  EXPECT_EQ(ToText(trimmed.profile), "f:10:1\n 1: 10 g:7\ng:7:7\n 0: 7\n");
  const SampleOverlap overlap =
      Value(CompareProfiles(profile, trimmed.profile)).samples;
  EXPECT_EQ(overlap.both, 17U);
  EXPECT_EQ(overlap.base_only, 23U);

  const Bisection found = Value(
      Bisect(profile, trimmed.profile, [](const Profile& candidate, size_t) {
        return Value(candidate.Find("i")) ? Verdict::kGood : Verdict::kBad;
      }));
  ASSERT_EQ(found.causes.size(), 1U);
  EXPECT_EQ(found.causes[0].functions, Names{"i"});
}

INSTANTIATE_TEST_SUITE_P(All, OperationTest, testing::ValuesIn(Backends()),
                         BackendName);

}  // namespace
}  // namespace slimprof::test
