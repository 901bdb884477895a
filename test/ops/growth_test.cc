// Shapes of profile that could take quadratic time, and the shortcuts that
// keep the time down.

#include "support/growth.h"

#include <random>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/backends/sortedvec.h"
#include "slimprof/layout.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

TEST(Growth, TellsQuadraticFromLinear) {
  const auto steps = [](size_t count) {
    return CpuTimeOf([count] {
      std::mt19937 random(count);
      uint64_t sum = 0;
      for (size_t i = 0; i < count; ++i) sum += random();
      EXPECT_NE(sum, 0U);
    });
  };
  EXPECT_TRUE(GrowsSlowly([&](size_t scale) { return steps(5000 * scale); }));
  EXPECT_FALSE(
      GrowsSlowly([&](size_t scale) { return steps(5000 * scale * scale); }));
}

TEST(LongNames, AreFoundAndPassedAtEveryLength) {
  std::vector<std::string> names;
  std::string text;
  for (size_t i = 0; i < 40; ++i) {
    names.push_back(
        absl::StrCat(100 + i, std::string(i % 3 == 0 ? 0 : 4080 + i, 'x')));
    absl::StrAppend(&text, names.back(), ":", 100 - i, ":0\n");
  }
  const Profile profile =
      Parse(Value(SerializeProfile(Parse(text))), LazyBackend());
  for (size_t i = 0; i < names.size(); ++i) {
    EXPECT_EQ(Value(profile.Find(names[i])).value().total(), 100 - i);
  }
  EXPECT_TRUE(SameBytes(ToText(profile), text));
}

TEST(LongNames, DoNotSlowTheirNeighbourUnsanitized) {
  for (const Backend backend : {LazyBackend(), ArenaBackend()}) {
    EXPECT_TRUE(GrowsSlowly([backend](size_t scale) {
      const std::string tail((kMaxNameBytes / kGrowthStep * scale) - 2, 'x');
      std::string text = "b:1:0\n";
      for (int i = 0; i < 7; ++i)
        absl::StrAppend(&text, "a", i, tail, ":1:0\n");
      const Profile profile =
          Parse(Value(SerializeProfile(Parse(text))), backend);
      const FunctionSamples function = Value(profile.Find("b")).value();
      return CpuTimeOf([&] {
        for (size_t i = 0; i < 1000 * scale; ++i)
          ASSERT_EQ(function.name().ToString(), "b");
      });
    })) << backend.name();
  }
}

std::vector<std::string> ContextsOf(const Profile& profile, NameRef function) {
  std::vector<std::string> contexts;
  EXPECT_OK(
      profile.ForEachContextOf(function, [&](const FunctionSamples& samples) {
        contexts.push_back(samples.context().value().ToString());
      }));
  return contexts;
}

std::vector<std::string> CalleesOf(const Profile& profile,
                                   std::span<const Frame> frames) {
  std::vector<std::string> callees;
  profile.FindContext(frames).value().ForEachCallee(
      [&](Context callee) { callees.push_back(callee.ToString()); });
  return callees;
}

TEST(EditedContexts, AreListedBetweenEditsUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    Profile profile = Parse("[main]:1:0\n", SortedVecBackend());
    return CpuTimeOf([&] {
      for (size_t i = 0; i < 400 * scale; ++i) {
        const std::string caller = absl::StrCat("f", i);
        const std::string callee = absl::StrCat("g", i);
        const std::vector<Frame> frames = {{caller, {1}}, {callee}};
        ASSERT_OK(profile.Edit(frames));
        const std::vector expected = {absl::StrCat(caller, ":1 @ ", callee)};
        ASSERT_EQ(CalleesOf(profile, std::vector<Frame>{{caller}}), expected);
        ASSERT_EQ(ContextsOf(profile, callee), expected);
      }
    });
  }));
}

// A name that is first only a GUID moves in name order when it gains its text.
TEST(EditedContexts, AreInTheOrderOfAProfileThatWasNeverAsked) {
  const std::vector<std::string> names = {"a", "b", "c", "d", "e"};
  std::mt19937 random(std::size(names));
  std::vector<std::vector<Frame>> edits;
  Profile asked = Parse("[main]:1:0\n", SortedVecBackend());
  for (int round = 0; round < 80; ++round) {
    std::vector<Frame>& frames = edits.emplace_back();
    for (size_t left = 1 + (random() % 3); left > 0; --left) {
      const std::string& name = names[random() % names.size()];
      frames.push_back({round < 40 ? NameRef(GuidOf(name)) : NameRef(name),
                        {static_cast<uint32_t>(random() % 2)}});
    }
    ASSERT_OK(asked.Edit(frames));
    Profile fresh = Parse("[main]:1:0\n", SortedVecBackend());
    for (const auto& edit : edits) ASSERT_OK(fresh.Edit(edit));
    const std::vector<Frame> base = {
        {edits[random() % edits.size()][0].function}};
    ASSERT_EQ(CalleesOf(asked, base), CalleesOf(fresh, base));
    ASSERT_EQ(ContextsOf(asked, base[0].function),
              ContextsOf(fresh, base[0].function));
  }
}

TEST(DeepContexts, AddUpTheirTailsOnceForAllCallersUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    // A file of these has tails * (frames + lines) items.
    const size_t tails = 400;
    Profile profile = Parse("[f]:0:0\n", SortedVecBackend());
    std::vector<Frame> frames = {{"f"}};
    while (frames.size() < 4 * scale) {
      frames.back().call_site = {1};
      frames.push_back({"g"});
      EXPECT_OK(profile.Edit(frames));
    }
    for (uint32_t tail = 1; tail <= tails; ++tail) {
      frames.back() = {"h", {tail}};
      FunctionEditor editor = Value(profile.Edit(frames));
      for (uint32_t line = 0; line < 50 * scale; ++line)
        editor.AddSamples({line}, 1);
    }
    return CpuTimeOf([&] {
      const Profile nested = Value(Nest(profile, true));
      EXPECT_EQ(Value(nested.Find("h")).value().SamplesAt({49}), tails);
    });
  }));
}

// Every prefix of one context of `depth` frames has samples, and the last has
// `lines` of them.
Profile ChainOfContexts(size_t depth, uint32_t lines) {
  Profile profile = Parse("[f0]:0:0\n", SortedVecBackend());
  std::vector<std::string> names(depth);
  std::vector<Frame> frames;
  for (std::string& name : names) {
    name = absl::StrCat("f", frames.size());
    if (!frames.empty()) frames.back().call_site = {1};
    frames.push_back({name});
    EXPECT_OK(profile.Edit(frames));
  }
  FunctionEditor last = Value(profile.Edit(frames));
  for (uint32_t i = 0; i < lines; ++i) last.AddSamples({i / 100, i % 100}, 1);
  return profile;
}

TEST(DeepContexts, NestWithoutCopyingAtEachLevelUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    const size_t depth = kMaxContextFrames / kGrowthStep * scale;
    const auto lines = static_cast<uint32_t>(4000 * scale);
    const Profile profile = ChainOfContexts(depth, lines);
    return CpuTimeOf([&] {
      const Profile nested = Value(Nest(profile, false));
      ASSERT_EQ(nested.size(), 1U);
      FunctionSamples node = Value(nested.Find("f0")).value();
      for (size_t i = 1; i < depth; ++i)
        node = node.FindInlinee({1}, absl::StrCat("f", i)).value();
      size_t records = 0;
      node.ForEachRecord([&](LineLocation, uint64_t) { ++records; });
      EXPECT_EQ(records, lines);
    });
  }));
}

// A chain of n contexts spells out n * n / 2 frames, so that is its size.
TEST(DeepContexts, CollapseInProportionToTheirFramesUnsanitized) {
  EXPECT_TRUE(GrowsSlowly(
      [](size_t scale) {
        const size_t depth =
            scale == 1 ? kMaxContextFrames / 8 : kMaxContextFrames;
        const Profile profile = ChainOfContexts(depth, 1);
        return CpuTimeOf([&] {
          EXPECT_EQ(Value(CollapseRecursion(profile, depth)).size(), depth);
        });
      },
      4 * kGrowthStep));
}

}  // namespace
}  // namespace slimprof::test
