#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/losses.h"
#include "slimprof/backends/densemap.h"
#include "slimprof/bisect.h"
#include "slimprof/inspect.h"
#include "slimprof/merge.h"
#include "slimprof/read.h"
#include "slimprof/trim.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/gcov_file.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

using Strings = std::vector<std::string>;

constexpr uint32_t kLegacyWord = 0x3430372a;
constexpr uint32_t kGcc46Word = 0x34303670;

std::string ToGcov(const Profile& profile, uint32_t version = 0,
                   const WarningHandler& warn = internal::IgnoreWarning) {
  return Value(SerializeProfile(
      profile,
      {.format = Format::kGcov, .gcov_version = version, .warn = warn}));
}

std::string List(const Profile& profile) { return ListGcov3(ToGcov(profile)); }

Profile Merge(const Strings& files, const MergeOptions& options = {},
              uint64_t weight = 1) {
  std::vector<MergeInput> inputs;
  for (const std::string& bytes : files) {
    inputs.push_back({"in", weight, [&bytes](const ReadOptions& read) {
                        return ParseProfile(bytes, "in", ArenaBackend(), read);
                      }});
  }
  return Value(MergeProfiles(inputs, ArenaBackend(), options));
}

FileInfo InfoOf(const std::string& bytes) {
  FileInfo info;
  Value(ParseProfile(bytes, "in", ArenaBackend(), {.file_info = &info}));
  return info;
}

testing::AssertionResult OneHolds(const Strings& texts, std::string_view part) {
  if (texts.size() == 1 && texts[0].find(part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(texts);
}

Strings Suspicions(const std::string& bytes) {
  Strings messages;
  const CheckReport report = Value(CheckProfile(Parse(bytes), Format::kGcov));
  for (const Suspicion& suspicion : report.suspicions)
    messages.push_back(suspicion.message);
  return messages;
}

TEST(GcovLayouts, ReadsWhatEachWriterMakes) {
  for (const GcovLayout& layout :
       {GcovLayout{.version = 2, .short_working_set = true},
        GcovLayout{.short_working_set = true},
        GcovLayout{.version_word = kLegacyWord},
        GcovLayout{.timestamps = false},
        GcovLayout{.version_word = kLegacyWord, .timestamps = false},
        GcovLayout{.version = 1, .version_word = kGcc46Word}}) {
    const std::string file = MakeGcov(
        {{"f@a.c", 9, 2, 70, {{"g", 4}}}, {"g", 3, 1, 0, {}, {{"h", 2}}}},
        layout);
    EXPECT_EQ(ToText(Parse(file)),
              "f:9:2\n 1: 9 g:4\ng:5:1\n 1: 3\n 2: h:2\n  1: 2\n");
    EXPECT_EQ(InfoOf(file).version, layout.version);
  }
}

TEST(GcovLayouts, RefusesInstrumentationDataAndACutWorkingSet) {
  std::string file = MakeGcov({{"f", 1}}, {1, kGcc46Word});
  EXPECT_ERROR(
      ParseProfile(file.substr(0, file.size() - 1532), "in", ArenaBackend()),
      "truncated", "working set");
  file[15] = 1;  // The tag of a function's counters.
  EXPECT_ERROR(ParseProfile(file, "in", ArenaBackend()), ".gcda");
}

TEST(GcovRepeats, DifferentBodiesAddUpAndIdenticalOnesCountOnce) {
  const GcovFunction small{"f", 2, 1, 0, {{"a", 1}, {"b", 1}}};
  const GcovFunction reordered{"f", 2, 1, 0, {{"b", 1}, {"a", 1}}};
  const GcovFunction large{"f", 900, 30};
  EXPECT_EQ(ToText(Parse(MakeGcov({small, reordered}, {2}))),
            "f:2:1\n 1: 2 a:1 b:1\n");
  EXPECT_EQ(ToText(Parse(MakeGcov({small, large, small, large}, {2}))),
            "f:902:31\n 1: 902 a:1 b:1\n");
}

TEST(GcovMerge, KeepsVersion3OrTheOneThatAllInputsShare) {
  const auto file = [](uint32_t version) {
    return MakeGcov({{"f", 1}}, {version});
  };
  for (const uint32_t version : {1U, 2U, 3U}) {
    EXPECT_EQ(InfoOf(ToGcov(Merge({file(version), file(version)}))).version,
              version);
  }
  EXPECT_EQ(InfoOf(ToGcov(Merge({file(3), file(1)}))).version, 3U);
  EXPECT_EQ(InfoOf(ToGcov(Merge({file(1), "f:1:0\n", file(3)}))).version, 3U);
  EXPECT_EQ(InfoOf(ToGcov(Merge({file(1), "f:1:0\n"}))).version, 2U);
  EXPECT_EQ(InfoOf(ToGcov(Merge({file(3), "f:1:0\n"}))).version, 3U);
}

TEST(GcovMerge, KeepsTheEarliestTimestampAlsoUnderANewName) {
  const std::string a = MakeGcov({{"f@a.c", 5, 0, 900}, {"g@a.c", 1, 0, 0}});
  const std::string b = MakeGcov({{"f@a.c", 5, 0, 40}, {"g@a.c", 1, 0, 70}});
  const auto rename = [](std::string_view name) -> std::optional<NameRef> {
    return name == "f" ? std::optional<NameRef>("z") : std::nullopt;
  };
  for (const Strings& files : {Strings{a, b}, Strings{b, a}}) {
    EXPECT_EQ(List(Merge(files)),
              "f@a.c head=0 time=40 1:10\ng@a.c head=0 time=70 1:2\n");
    EXPECT_EQ(List(Merge(files, {.rename = rename})),
              "z@a.c head=0 time=40 1:10\ng@a.c head=0 time=70 1:2\n");
  }
}

TEST(GcovSummary, IsThatOfTheRecordsWritten) {
  EXPECT_TRUE(SameBytes(ToGcov(Parse("f:30:1\n 1: 10\n 1.65536: 20\n"), 3),
                        ToGcov(Parse("f:30:1\n 1: 30\n"), 3)));
}

// The name "s" is a function, a target and an inlinee in both files.
class Namesakes : public testing::Test {
 protected:
  static std::string A() {
    return MakeGcov({{"s@a.c", 900, 9, 11, {{"x", 8}}, {{"y", 100}}},
                     {"m@m.c", 40, 1, 0, {{"s@a.c", 30}}, {{"s@a.c", 20}}}});
  }
  static std::string B() {
    return MakeGcov({{"s@b.c", 5, 2, 22},
                     {"m@m.c", 10, 1, 0, {{"s@b.c", 7}}, {{"s@b.c", 3}}}});
  }
  static constexpr const char* kApart =
      "s@a.c head=9 time=11 1:900 x=8 2:{y 1:100}\n"
      "m@m.c head=2 time=0 1:50 s@a.c=30 s@b.c=7 2:{s@a.c 1:20} 2:{s@b.c 1:3}\n"
      "s@b.c head=2 time=22 1:5\n";
};

TEST_F(Namesakes, StayApartInVersion3) {
  Strings warnings;
  const std::string file =
      ToGcov(Merge({A(), B()}, {.warn = CollectInto(warnings)}), 0,
             CollectInto(warnings));
  EXPECT_EQ(ListGcov3(file), kApart);
  EXPECT_EQ(warnings, Strings());
  EXPECT_TRUE(SameBytes(ToGcov(Merge({B(), A()})), file));
  for (const Backend backend : AllBackends())
    EXPECT_TRUE(SameBytes(ToGcov(Parse(file, backend)), file));
  EXPECT_EQ(Suspicions(file), Strings());
}

TEST_F(Namesakes, AreOneFunctionElsewhere) {
  const Profile profile = Parse(ToGcov(Merge({A(), B()})));
  EXPECT_EQ(Value(profile.Find("s")).value().total(), 1005U);
  EXPECT_EQ(ToText(profile),
            "s:1005:11\n 1: 905 x:8\n 2: y:100\n  1: 100\n"
            "m:73:2\n 1: 50 s:37\n 2: s:23\n  1: 23\n");
  Strings warnings;
  ToGcov(profile, 2, CollectInto(warnings));
  EXPECT_TRUE(OneHolds(warnings, "several source files, so they are added up"));
}

TEST_F(Namesakes, SurviveWeightsRenamingAndManyInputs) {
  Strings files(70, MakeGcov({{"s@a.c", 1}}));
  files[0] = MakeGcov({{"s", 1}});
  files.push_back(MakeGcov({{"t@b.c", 5}}));
  EXPECT_EQ(List(Merge(files)),
            "s@a.c head=0 time=0 1:70\nt@b.c head=0 time=0 1:5\n");
  const auto rename = [](std::string_view) {
    return std::optional<NameRef>("u");
  };
  EXPECT_EQ(List(Merge(files, {.rename = rename}, 2)),
            "u@a.c head=0 time=0 1:138\nu@b.c head=0 time=0 1:10\n"
            "u head=0 time=0 1:2\n");
}

TEST_F(Namesakes, StayApartThroughTrimming) {
  const Profile both = Merge({A(), B()});
  const auto trimmed = [&](const TrimOptions& options) {
    return List(Value(TrimProfile(both, options)).profile);
  };
  EXPECT_EQ(trimmed({.max_inline_depth = 0}),
            "s@a.c head=9 time=11 1:900 x=8\n"
            "m@m.c head=2 time=0 1:50 s@a.c=30 s@b.c=7\n"
            "s@b.c head=2 time=22 1:5\n");
  EXPECT_EQ(trimmed({.max_call_targets = 0, .top = 1}),
            "s@a.c head=9 time=11 1:900 2:{y 1:100}\n"
            "s@b.c head=2 time=22 1:5\n");
  EXPECT_EQ(trimmed({.remove = [](const auto& name) { return name == "s"; }}),
            "m@m.c head=2 time=0 1:50\n");
}

TEST_F(Namesakes, ShareAChangedCountButNotANewLine) {
  Profile profile =
      Parse(MakeGcov({{"s@a.c", 30}, {"s@b.c", 10}}), DenseMapBackend());
  Value(profile.Edit("s")).AddSamples({1}, 40);
  EXPECT_EQ(List(profile),
            "s@a.c head=0 time=0 1:60\ns@b.c head=0 time=0 1:20\n");
  Value(profile.Edit("s")).AddSamples({2}, 1);
  Strings warnings;
  EXPECT_EQ(ListGcov3(ToGcov(profile, 3, CollectInto(warnings))),
            "s head=0 time=0 1:80 2:1\n");
  ASSERT_FALSE(warnings.empty());
  EXPECT_TRUE(OneHolds({warnings.back()}, "stays added up"));
}

TEST_F(Namesakes, AreBisectedOneByOne) {
  const Profile good = Parse(MakeGcov({{"s@a.c", 3}, {"s@b.c", 1}}));
  const Profile bad =
      Parse(MakeGcov({{"s@a.c", 2}, {"s@b.c", 2}, {"t@c.c", 1, 0, 5}}));
  Strings candidates;
  const Bisection found =
      Value(Bisect(good, bad, [&](const Profile& candidate, size_t) {
        const std::string& list = candidates.emplace_back(List(candidate));
        return list.find("s@b.c head=0 time=0 1:1") == std::string::npos
                   ? Verdict::kBad
                   : Verdict::kGood;
      }));
  ASSERT_EQ(found.causes.size(), 1U);
  EXPECT_EQ(found.causes[0].functions, Strings{"s (b.c)"});
  EXPECT_EQ(candidates[0], List(good));
  EXPECT_EQ(candidates[1], List(bad));
}

TEST(GccNames, Version2AddsUpWhatGcc12WouldConfuse) {
  const char* text =
      "f:90:9\n 1: 80 g:5 g.isra.0:6\n 2: h.cold:4\n  1: 4\n 2: h.part.0:6\n"
      "  1: 6\nf.part.0:7:1\n 1: 7\nlone.part.0:1:1\n 1: 1\n";
  Strings warnings;
  const std::string file = ToGcov(Parse(text), 2, CollectInto(warnings));
  EXPECT_EQ(
      ToText(Parse(file)),
      "f:97:10\n 1: 87 g:11\n 2: h:10\n  1: 10\nlone.part.0:1:1\n 1: 1\n");
  EXPECT_TRUE(OneHolds(warnings, R"("f", "f.part.0"; "g", "g.isra.0"; )"));
  for (const uint32_t version : {1U, 3U})
    EXPECT_EQ(ToText(Parse(ToGcov(Parse(text), version))), ToText(Parse(text)));
}

TEST(GccNames, CheckNamesTheClashesOfVersion2) {
  const std::vector<GcovFunction> functions = {
      {"f", 9, 1}, {"f.cold", 1, 1}, {"fine.cold", 1, 1}};
  const std::string file = MakeGcov(functions, {2});
  const Strings messages = Suspicions(file);
  ASSERT_TRUE(OneHolds(messages, "GCC 12"));
  EXPECT_TRUE(messages[0].ends_with(R"(: "f", "f.cold")")) << messages[0];
  EXPECT_EQ(Suspicions(ToGcov(Parse(file))), Strings());
  EXPECT_EQ(Suspicions(MakeGcov(functions, {3})), Strings());
}

// GCC's dump of the counts that it took from the profile.
std::string CompileWith(const std::string& profile) {
  const TempDir dir;
  const std::string source =
      "void left(void); void right(void);\n"
      "void pick(int n) {\n  if (n > 3)\n    left();\n  else\n    "
      "right();\n}\n";
  const ProgramResult result = RunProgram(
      {"gcc-12", "-O2", "-g", "-c", dir.Write("pick.c", source), "-o",
       dir.Path("pick.o"), "-fauto-profile=" + dir.Write("gcov", profile),
       "-fdump-ipa-afdo-all=" + dir.Path("dump")});
  EXPECT_EQ(result.err, "");
  return ReadFile(dir.Path("dump"));
}

TEST(GccNames, Gcc12KeepsTheWeightsOfAFunctionWithAClone) {
  REQUIRE_PROGRAM("gcc-12");
  for (const char* clone :
       {"pick.part.0:0:0\n", "other:5:0\n 1: 5 pick.part.0:5\n",
        "other:5:0\n 1: pick.part.0:5\n  1: 5\n"}) {
    const std::string dump = CompileWith(ToGcov(Parse(
        std::string("pick:8642:4321\n 1: 4321\n 2: 4000\n 4: 321\n") + clone)));
    for (const char* count : {"count 4000 ", "count 321 "})
      EXPECT_TRUE(OneHolds({dump}, count)) << clone;
  }
}

}  // namespace
}  // namespace slimprof::test
