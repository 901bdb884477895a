// The analyses through the library, with no program in between.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "analysis/gates.h"
#include "analysis/kinds.h"
#include "analysis/remapping.h"
#include "analysis/samples/moved_lines.h"
#include "analysis/search/name_search.h"
#include "gtest/gtest.h"
#include "slimprof/report.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

namespace analysis = internal::analysis;

// 200 samples. `leaf` has 30 in an entry of its own, and 50 inlined in `work`.
constexpr const char* kSamples = R"(work:150:7
 1: 60
 2: 40 leaf:30 main:10
 3: leaf:50
  1: 50
leaf:30:30
 1: 30
main:20:1
 4: 20 work:7
)";

// `f` has the counters 5 and 25, `g` has 70, and `never` did not run.
constexpr const char* kCounters =
    ":ir\nf\n1\n2\n5\n25\n\ng\n1\n1\n70\n\nnever\n1\n1\n0\n";

InstrProfile ParseInstr(std::string_view text) {
  const TempDir dir;
  return Value(ReadInstrProfile(dir.Write("in.proftext", text)));
}

std::string RowsOf(const Ranking& ranking) {
  std::string text;
  for (const auto& [name, count] : ranking.rows)
    absl::StrAppend(&text, name.ToString(), "=", count, " ");
  return text;
}

std::string RowsOf(const Rows<FunctionReport::Call>& calls) {
  std::string text;
  for (size_t i = 0; i < calls.size; ++i) {
    const FunctionReport::Call call = calls.at(i);
    absl::StrAppend(&text, call.name, "=", call.count, "@",
                    call.place.value_or(Place()).offset.value, " ");
  }
  return text;
}

std::string RowsOf(const std::vector<Changes::Function>& functions) {
  std::string text;
  for (const auto& [name, change] : functions)
    absl::StrAppend(&text, name, "=", change.old_count, ">", change.new_count,
                    " ");
  return text;
}

auto Is(const char* text) {
  return [text](const Name& name) { return name == NameRef(text); };
}

TEST(RankAnalysis, AFilterKeepsWholeProfileShares) {
  const Profile profile = Parse(kSamples);
  const Ranking focused =
      Value(RankFunctions(profile, {.filter = {.focus = Is("leaf")}}));
  EXPECT_EQ(RowsOf(focused), "work=50 leaf=30 ");
  EXPECT_EQ(focused.shares, (std::vector{0.25, 0.15}));
  EXPECT_EQ(RowsOf(Value(
                RankFunctions(profile, {.filter = {Is("work"), Is("leaf")}}))),
            "work=100 ");
}

TEST(RankAnalysis, AnInstrumentedFunctionCountsAllItsCounters) {
  const InstrProfile profile = ParseInstr(kCounters);
  const Ranking ranking = Value(RankFunctions(profile));
  EXPECT_EQ(RowsOf(ranking), "g=70 f=30 ");
  EXPECT_EQ(ranking.shares, (std::vector{0.7, 0.3}));
  EXPECT_EQ(RowsOf(Value(RankFunctions(profile, {.limit = 1}))), "g=70 ");
  EXPECT_EQ(RowsOf(Value(RankFunctions(AnyProfile(profile, true)))), "");
}

TEST(RankAnalysis, BothKindsHaveStacks) {
  const auto stacks = [](AnyProfile profile, const char* ignored) {
    std::string text;
    EXPECT_OK(ForEachStack(
        profile, [](const Name& name) { return name.ToString(); },
        [&text](absl::Span<const std::string_view> stack, uint64_t count) {
          for (const std::string_view frame : stack) text.append(frame) += ';';
          absl::StrAppend(&text, count, " ");
          return absl::OkStatus();
        },
        {.ignore = Is(ignored)}));
    return text;
  };
  EXPECT_EQ(stacks(Parse(kSamples), "main"), "leaf;30 work;100 work;leaf;50 ");
  EXPECT_EQ(stacks(ParseInstr(kCounters), "g"), "f;30 ");
}

TEST(ExplainAnalysis, CopiesCountOnlyWhereTheyAreAskedFor) {
  const Profile profile = Parse(kSamples);
  const FunctionReport leaf = Value(ExplainFunction(profile, "leaf"));
  EXPECT_EQ(leaf.total.count, 30U);
  EXPECT_EQ(leaf.total.rank, 2U);
  EXPECT_EQ(leaf.own_with_inlined.count, 80U);
  EXPECT_EQ(leaf.own_with_inlined.share, 0.4);
  EXPECT_EQ(leaf.own_with_inlined.ranked, 3U);
  EXPECT_EQ(RowsOf(leaf.callers), "work=30@2 ");
  EXPECT_EQ(RowsOf(leaf.inliners), "work=50@3 ");
  EXPECT_EQ(leaf.verdict.head_count, 30U);
  EXPECT_EQ(leaf.verdict.inlined_copies, 1U);
}

TEST(ExplainAnalysis, ALimitCutsListsButNotShares) {
  const Profile profile = Parse(kSamples);
  const FunctionReport work =
      Value(ExplainFunction(profile, "work", {.limit = 2}));
  EXPECT_EQ(RowsOf(work.callees), "leaf=30@2 main=10@2 ");
  ASSERT_EQ(work.lines.size, 2U);
  EXPECT_EQ(work.lines.size_before_limit, 3U);
  EXPECT_EQ(work.lines.at(0).share, 0.4);
  EXPECT_EQ(work.lines.at(1).inlined, 50U);
  EXPECT_EQ(work.lines.at(1).callee, "leaf");
}

TEST(ExplainAnalysis, BothThresholdsAreInclusive) {
  const Profile samples = Parse(kSamples);
  const InstrProfile counters = ParseInstr(kCounters);
  // The largest count of `leaf` is 30, and the largest counter of `f` is 25.
  for (const auto& [profile, name, count] :
       {std::tuple(AnyProfile(samples), "leaf", 30U), {counters, "f", 25U}}) {
    for (const auto& [hot, cold, heat] : {std::tuple(count, 0U, Heat::kHot),
                                          {count + 1, count - 1, Heat::kWarm},
                                          {count + 1, count, Heat::kCold}}) {
      const ThresholdOptions thresholds{.hot_count = hot, .cold_count = cold};
      EXPECT_EQ(
          Value(ExplainFunction(profile, name, {.thresholds = thresholds}))
              .verdict.heat,
          heat);
    }
  }
}

TEST(ExplainAnalysis, CallsAddUpToMakeAFunctionHot) {
  const Profile profile = Parse("f:12:0\n 1: 6 g:6\n 2: 6 g:6\n");
  const FunctionReport report = Value(ExplainFunction(
      profile, "f", {.thresholds = {.hot_count = 10, .cold_count = 6}}));
  EXPECT_EQ(report.verdict.heat, Heat::kHot);
  EXPECT_EQ(report.verdict.reason, "the sum of its calls is 12");
}

TEST(ExplainAnalysis, AnAbsentFunctionIsColdOnlyOnTheSymbolList) {
  Profile profile = Parse(kSamples);
  ASSERT_OK(profile.AddSymbols({"idle"}));
  EXPECT_EQ(Value(ExplainFunction(profile, "idle")).verdict.heat, Heat::kCold);
  const FunctionReport other = Value(ExplainFunction(profile, "other"));
  EXPECT_EQ(other.verdict.heat, Heat::kUnknown);
  EXPECT_EQ(other.verdict.in_symbol_list, false);
  EXPECT_EQ(other.total.rank, 0U);
}

TEST(ExplainAnalysis, CountersAreThoseOfTheHottestVersion) {
  const InstrProfile profile =
      ParseInstr(":ir\nf\n1\n1\n9\n\nf\n2\n3\n4\n0\n8\n");
  const FunctionReport report = Value(ExplainFunction(profile, "f"));
  EXPECT_EQ(report.versions, 2U);
  EXPECT_EQ(report.total.count, 21U);
  ASSERT_EQ(report.lines.size, 2U);
  EXPECT_EQ(report.lines.at(0).place.offset.value, 2U);
  EXPECT_EQ(report.lines.at(1).own, 4U);
}

TEST(ExplainAnalysis, AGuidIsReportedByTheNameThatTheProfileHas) {
  EXPECT_EQ(Value(ExplainFunction(Parse(kSamples), GuidOf("leaf"))).name,
            "leaf");
  EXPECT_EQ(Value(ExplainFunction(ParseInstr(kCounters), GuidOf("f"))).name,
            "f");
}

TEST(ChangeAnalysis, InliningChangesEntriesButNotOwnLines) {
  const Profile before = Parse("f:60:0\n 1: 60\ng:40:0\n 1: 40\n");
  const Profile after = Parse("f:100:0\n 1: 60\n 2: g:40\n  1: 40\n");
  const Changes entries = Value(FindChanges(before, after));
  EXPECT_EQ(RowsOf(entries.hotter), "f=60>100 ");
  EXPECT_EQ(RowsOf(entries.now_inlined), "g=40>40 ");
  EXPECT_EQ(RowsOf(entries.vanished), "");
  EXPECT_EQ(entries.similarity, 1);
  const Changes own = Value(FindChanges(before, after, {.own_lines = true}));
  EXPECT_EQ(RowsOf(own.hotter) + RowsOf(own.now_inlined), "");
}

TEST(ChangeAnalysis, OneFunctionHasTheLinesThatChanged) {
  const Profile before = Parse("f:50:0\n 1: 20\n 2: 30\ng:50:0\n 1: 50\n");
  const Profile after = Parse("f:80:0\n 1: 20\n 2: 60\ng:20:0\n 1: 20\n");
  const Changes changes =
      Value(FindChanges(before, after, {.functions = {"f"}}));
  EXPECT_EQ(RowsOf(changes.hotter) + RowsOf(changes.colder), "f=50>80 ");
  const auto lines = changes.lines.value_or(Rows<Changes::Line>());
  ASSERT_EQ(lines.size, 1U);
  EXPECT_EQ(lines.at(0).offset.value, 2U);
  EXPECT_EQ(lines.at(0).change.new_share, 0.6);
}

TEST(ChangeAnalysis, AGuidSelectsTheFunctionOfThatName) {
  const ChangeOptions options{.functions = {GuidOf("f")}};
  const Profile before = Parse("f:50:0\n 1: 50\ng:50:0\n 1: 50\n");
  const Profile after = Parse("f:80:0\n 1: 80\ng:20:0\n 1: 20\n");
  const Changes samples = Value(FindChanges(before, after, options));
  EXPECT_EQ(RowsOf(samples.hotter) + RowsOf(samples.colder), "f=50>80 ");
  const InstrProfile then = ParseInstr(kCounters);
  const InstrProfile now = ParseInstr(":ir\ng\n1\n1\n70\n");
  const Changes counters = Value(FindChanges(then, now, options));
  EXPECT_EQ(RowsOf(counters.vanished) + RowsOf(counters.hotter), "f=30>0 ");
}

TEST(ChangeAnalysis, ANewHashIsChangedCode) {
  const InstrProfile before = ParseInstr(kCounters);
  const InstrProfile after =
      ParseInstr(":ir\nf\n2\n1\n30\n\nnever\n1\n1\n70\n");
  const Changes changes = Value(FindChanges(before, after));
  EXPECT_EQ(RowsOf(changes.code_changed), "f=30>30 ");
  EXPECT_EQ(RowsOf(changes.appeared), "never=0>70 ");
  EXPECT_EQ(RowsOf(changes.vanished), "g=70>0 ");
  EXPECT_FALSE(Value(FindChanges(before, after, {.functions = {"f"}})).lines);
  EXPECT_ERROR(FindChanges(before, Parse(kSamples)), "cannot compare");
}

// The gate that `profile` breaches, or else -1.
int GateOf(const char* baseline, const char* profile, analysis::Limits limits) {
  const auto breach =
      Value(analysis::CheckDrift(Parse(baseline), Parse(profile), limits, 1))
          .breach;
  return breach ? breach->gate : -1;
}

TEST(GateAnalysis, AShareMayEqualItsLimit) {
  using analysis::Breach;
  const char* const baseline = "f:70:0\n 1: 70\ng:30:0\n 1: 30\n";
  const char* const profile = "f:60:0\n 1: 60\n";
  EXPECT_EQ(GateOf(baseline, profile, {.max_lost = 0.3, .max_drop = 0.4}), -1);
  EXPECT_EQ(GateOf(baseline, profile, {.max_lost = 0.29}), Breach::kMaxLost);
  EXPECT_EQ(GateOf(baseline, profile, {.max_drop = 0.39}), Breach::kMaxDrop);
  EXPECT_EQ(GateOf(baseline, profile, {.min_similarity = 0.9}),
            Breach::kMinSimilarity);
  EXPECT_EQ(GateOf("f:0:0\n 1: 0\n", profile, {.max_lost = 0.9}),
            Breach::kEmptyBaseline);
  EXPECT_FALSE(analysis::CheckFit({.match = 0.5}, {}));
  EXPECT_TRUE(analysis::CheckFit({.match = 0.49}, {}));
}

TEST(SearchAnalysis, TheBestKindOfMatchHidesTheOthers) {
  // A::run(), B::run(int) and runner().
  const Profile profile = Parse(
      "_ZN1A3runEv:1:0\n 1: 1\n_ZN1B3runEi:1:0\n 1: 1\n_Z6runnerv:1:0\n 1: "
      "1\n");
  const analysis::SearchScope scope{{&analysis::NamesOf(profile)}};
  const auto find = [&scope](const char* query) {
    std::string text;
    for (const auto& name : analysis::FindFunctions(query, scope))
      text += name.text + " ";
    return text;
  };
  EXPECT_EQ(find("run"), "_ZN1A3runEv _ZN1B3runEi ");
  EXPECT_EQ(find("B::run(int)"), "_ZN1B3runEi ");
  EXPECT_EQ(find("unn"), "_Z6runnerv ");
  EXPECT_EQ(find("runnor"), "");
  EXPECT_EQ(analysis::NearestNames("runnor", scope).at(0), "_Z6runnerv");
}

std::optional<uint32_t> FirstMoved(const std::vector<uint16_t>& then,
                                   const std::vector<uint16_t>& now) {
  return analysis::FirstMovedLine({then}, {now}, /*has_end=*/true);
}

TEST(MovedLineAnalysis, OnlyAnEditMovesLines) {
  EXPECT_EQ(FirstMoved({1, 3, 5, 7}, {1, 3, 5, 7}), std::nullopt);
  // Another build has optimised one line away.
  EXPECT_EQ(FirstMoved({1, 3, 5, 7}, {1, 5, 7}), std::nullopt);
  // A line was added after line 2.
  EXPECT_EQ(FirstMoved({2, 4, 6, 8}, {2, 5, 7, 9}), 4U);
  // The function now ends before its last sampled line.
  EXPECT_EQ(FirstMoved({1, 2, 3, 20}, {1, 2, 3}), 20U);
}

TEST(RemappingAnalysis, NamesakesFollowTheirSourceFile) {
  // The suffix of one file went from 1 to 3, as `only` shows. Nothing tells
  // where the other file went.
  analysis::Remapping remapping;
  for (const char* name : {"only.__uniq.1", "both.__uniq.1", "both.__uniq.2"})
    remapping.AddOld(name);
  for (const char* name :
       {"only.__uniq.3", "both.__uniq.3", "both.__uniq.4", "both.__uniq.5"})
    remapping.AddNew(name);
  remapping.PairByName();
  Fit fit;
  std::move(remapping).MoveTo(fit);
  EXPECT_EQ(fit.renames,
            (decltype(fit.renames){{"both.__uniq.1", "both.__uniq.3"},
                                   {"only.__uniq.1", "only.__uniq.3"}}));
  EXPECT_EQ(fit.undecided, std::vector<std::string>{"both.__uniq.2"});
}

}  // namespace
}  // namespace slimprof::test
