// What a compiler asks, of every backend.

#include <atomic>
#include <thread>

#include "absl/strings/str_cat.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

constexpr const char* kText =
    "main:18446744073709551615:7\n"
    " 0: 0\n"
    " 2.4294967295: 4294967296 beta:5 alpha:9\n"
    " 2.4294967295: vtables _ZTV1A:3 _ZTV1B:4\n"
    " 65535: 18446744073709551615\n"
    " 3: alpha:40\n"
    "  1: 40\n"
    "  2: leaf:6\n"
    "   9: 6\n"
    " 3: beta:40\n"
    "  1: 2\n"
    " 3: gamma:1\n"
    "alpha:9:0\n"
    " 5: leaf:4\n"
    "  1: 3\n"
    " 5: other:4\n"
    "  1: 5\n"
    " 5: 100\n"
    "empty:3:0\n";

class BackendTest : public testing::TestWithParam<Backend> {
 protected:
  // Through extended binary, so that `lazy` is lazy.
  static Profile Load(std::string_view text, const WriteOptions& options = {}) {
    return Parse(Value(SerializeProfile(Parse(text), options)), GetParam());
  }
  static FunctionSamples Get(Profile::Found found) {
    return Value(std::move(found)).value();
  }
};

TEST_P(BackendTest, FindsFunctionsByNameAndGuid) {
  for (const bool md5 : {false, true}) {
    const Profile profile = Load(kText, {.use_md5 = md5});
    EXPECT_EQ(profile.size(), 3U);
    EXPECT_EQ(Get(profile.Find("main")).total(), UINT64_MAX);
    // The first 8 bytes of MD5("main"), which is fad58de7366495db...
    EXPECT_EQ(Get(profile.Find(Guid{0xdb956436e78dd5fa})).head(), 7U);
    EXPECT_EQ(Get(profile.Find("main")).name().has_text(), !md5);
    for (const char* absent : {"leaf", "mai", "main ", ""})
      EXPECT_FALSE(Value(profile.Find(absent))) << absent;
    EXPECT_FALSE(Value(profile.Find(Guid{1})));
    EXPECT_EQ(Get(profile.Find("main"))
                  .FindInlinee({3}, "beta")
                  .value()
                  .SamplesAt({1}),
              2U);
  }
}

TEST_P(BackendTest, KeepsWideValuesAndTellsZeroFromAbsent) {
  const Profile profile = Load(kText);
  const FunctionSamples main = Get(profile.Find("main"));
  EXPECT_EQ(main.SamplesAt({0}), 0U);
  EXPECT_EQ(main.SamplesAt({2, UINT32_MAX}), uint64_t{1} << 32);
  EXPECT_EQ(main.SamplesAt({65535}), UINT64_MAX);
  for (const LineLocation absent :
       {LineLocation{1}, {2}, {3}, {65536}, {0, 1}, {UINT32_MAX, UINT32_MAX}}) {
    EXPECT_EQ(main.SamplesAt(absent), std::nullopt);
  }
}

TEST_P(BackendTest, ListsTargetsAndVtablesByName) {
  const Profile profile = Load(kText);
  const FunctionSamples main = Get(profile.Find("main"));
  std::string seen;
  const auto note = [&](LineLocation where, Name name, uint64_t count) {
    absl::StrAppend(&seen, where.line, name.ToString(), count, " ");
  };
  main.ForEachCallTargetAt({2, UINT32_MAX}, note);
  main.ForEachCallTargetAt({0}, note);
  main.ForEachVtableAt({2, UINT32_MAX}, note);
  main.ForEachVtableAt({2}, note);
  EXPECT_EQ(seen, "2alpha9 2beta5 2_ZTV1A3 2_ZTV1B4 ");
}

TEST_P(BackendTest, DescendsIntoInlinees) {
  const Profile profile = Load(kText);
  const FunctionSamples main = Get(profile.Find("main"));
  EXPECT_EQ(main.FindInlinee({3}, "alpha")
                .value()
                .FindInlinee({2}, GuidOf("leaf"))
                .value()
                .SamplesAt({9}),
            6U);
  EXPECT_FALSE(main.FindInlinee({3}, "leaf"));
  EXPECT_FALSE(main.FindInlinee({3, 1}, "alpha"));
  EXPECT_EQ(main.HottestInlineeAt({3}).value().name().ToString(), "beta");
  EXPECT_FALSE(main.HottestInlineeAt({4}));
  std::string names;
  main.ForEachInlineeAt({3}, [&](LineLocation, FunctionSamples inlinee) {
    names += inlinee.name().ToString();
  });
  EXPECT_EQ(names, "alphabetagamma");
}

TEST_P(BackendTest, EstimatesEntryCounts) {
  const Profile profile = Load(kText);
  EXPECT_EQ(Get(profile.Find("alpha")).EntryEstimate(),
            3U + 5U);  // Inlinees win the tie.
  EXPECT_EQ(Get(profile.Find("main")).EntryEstimate(),
            1U);  // 0, but it has samples.
  EXPECT_EQ(Get(profile.Find("empty")).EntryEstimate(), 1U);
}

TEST_P(BackendTest, IteratesInNameOrderAndSurvivesAMove) {
  Profile first = Load(kText);
  const FunctionSamples alpha = Get(first.Find("alpha"));
  const Profile profile = std::move(first);
  std::string names;
  EXPECT_OK(profile.ForEachFunction([&](FunctionSamples function) {
    names += function.name().ToString() + " ";
  }));
  EXPECT_EQ(names, "alpha empty main ");
  EXPECT_EQ(alpha.SamplesAt({5}), 100U);
}

TEST_P(BackendTest, WalksTheCallingTree) {
  const Profile profile = Load(
      "[m:1 @ f:2.3 @ g]:7:2\n 1: 7\n !CFGChecksum: 77\n !Attributes: 1\n"
      "[m:4 @ g]:5:0\n 1: 5\n !CFGChecksum: 77\n[g]:1:0\n 1: 1\n !CFGChecksum: "
      "77\n");
  const std::vector<Frame> frames = {{"m", {1}}, {"f", {2, 3}}, {"g"}};
  const FunctionSamples deep = Get(profile.Find(frames));
  EXPECT_EQ(deep.checksum(), 77U);
  EXPECT_EQ(deep.attributes(), kWasInlined);
  EXPECT_EQ(deep.EntryEstimate(), 2U);
  EXPECT_EQ(Get(profile.Find("g")).total(), 1U);

  const Context context = deep.context().value();
  EXPECT_EQ(context.depth(), 3U);
  EXPECT_EQ(context.call_site(), (LineLocation{2, 3}));
  const Context caller = context.caller().value();
  EXPECT_EQ(caller.ToString(), "m:1 @ f");
  EXPECT_FALSE(Value(profile.Find(caller)));
  EXPECT_EQ(caller.FindCallee({2, 3}, "g"), context);
  std::string seen;
  caller.caller().value().ForEachCallee(
      [&](Context callee) { seen += callee.ToString() + ";"; });
  EXPECT_OK(profile.ForEachContextOf(
      "g", [&](FunctionSamples g) { absl::StrAppend(&seen, g.total()); }));
  EXPECT_EQ(seen, "m:1 @ f;m:4 @ g;175");
}

TEST_P(BackendTest, KeepsSymbolsAndTheSummary) {
  Profile source = Parse("f:30:4\n 1: 10\n 2: 20\n");
  const std::vector<std::string_view> symbols = {"z", "a", "z"};
  ASSERT_OK(source.AddSymbols(symbols));
  const Profile profile = Parse(Value(SerializeProfile(source)), GetParam());
  EXPECT_EQ(profile.symbol_count(), 2U);
  EXPECT_TRUE(profile.HasSymbol("z"));
  EXPECT_FALSE(profile.HasSymbol("f"));
  const Summary summary = Value(profile.GetSummary());
  EXPECT_EQ(summary.total_count, 30U);
  EXPECT_EQ(summary.max_function_count, 4U);
  EXPECT_EQ(summary.Threshold(600000), 20U);
  EXPECT_EQ(summary.Threshold(kHotCutoff), 10U);
}

TEST_P(BackendTest, EditsOnlyIfEditable) {
  Profile profile = Load(kText);
  EXPECT_EQ(profile.Edit("new").ok(), GetParam().editable());
  EXPECT_EQ(profile.size(), GetParam().editable() ? 4U : 3U);
}

TEST_P(BackendTest, ConvertsToEveryOtherWithoutLoss) {
  Dice dice(1);
  for (const bool contexts : {false, true}) {
    const std::string text = RandomText(dice, {.contexts = contexts,
                                               .probes = true,
                                               .vtables = true,
                                               .functions = 300,
                                               .names = 400});
    const Profile profile = Load(text);
    for (const Backend backend : AllBackends()) {
      EXPECT_TRUE(SameBytes(ToText(Value(profile.ConvertTo(backend, 2))),
                            ToText(Parse(text))));
    }
  }
}

TEST_P(BackendTest, AnswersConcurrentLookups) {
  constexpr uint64_t kFunctions = 500;
  std::string text;
  for (uint64_t i = 0; i < kFunctions; ++i)
    absl::StrAppend(&text, "f", i, ":", i, ":0\n 1: g", i, ":1\n  2: ", i,
                    "\n");
  const Profile profile = Load(text);
  std::atomic<uint64_t> sum = 0;
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (uint64_t i = 0; i < kFunctions; ++i) {
          const std::string name = absl::StrCat("f", i);
          const FunctionSamples function =
              Get(i % 2 == 0 ? profile.Find(name) : profile.Find(GuidOf(name)));
          sum += function.FindInlinee({1}, absl::StrCat("g", i))
                     .value()
                     .SamplesAt({2})
                     .value();
        }
        sum += Value(profile.GetSummary()).total_count;
      });
    }
  }
  EXPECT_EQ(sum, 4 * kFunctions * (kFunctions - 1));
}

INSTANTIATE_TEST_SUITE_P(All, BackendTest, testing::ValuesIn(Backends()),
                         BackendName);

TEST(Backends, AreFoundByName) {
  EXPECT_EQ(Value(BackendByName("sortedvec")).name(), "sortedvec");
  EXPECT_ERROR(BackendByName("btree"), "btree", "arena");
}

}  // namespace
}  // namespace slimprof::test
