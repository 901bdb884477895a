// A merge loses nothing in silence, and refuses what it could only get wrong.

#include <numeric>

#include "absl/strings/str_replace.h"
#include "instr/instr_test.h"
#include "slimprof/instr.h"
#include "support/growth.h"

namespace slimprof::test {
namespace {

class InstrData : public InstrTest {
 protected:
  // Runs that each call only `function`.
  Words WriteTraced(const std::string& function, size_t runs) const {
    return Words(
        runs,
        Write(
            function,
            RawProfile{{{function, 1, {1, 1}}}, 10, kIr | kTemporal}.Bytes()));
  }
  static int TracesOf(const std::string& function, const Words& inputs) {
    std::string text = Text(inputs);
    return absl::StrReplaceAll({{"\n" + function + ",\n", ""}}, &text);
  }
};

TEST_F(InstrData, VtableNamesOfAnIndexedInputStay) {
  const std::string raw = FixturePath("instr/vt.profraw");
  const auto has_names = [](const Words& words) {
    return Text(words).find("_ZTV") != std::string::npos;
  };
  EXPECT_FALSE(has_names({raw}));
  Out({"merge", "--keep-vtable-symbols", raw, "-o", "sum"});
  Out({"merge", "sum", raw, "-o", "sum"});
  EXPECT_TRUE(has_names({"sum"}));
  EXPECT_TRUE(has_names({Write("text", Text({"sum"}))}));
  EXPECT_FALSE(has_names({"--keep-vtable-symbols=false", "sum"}));
}

// The bounds are four standard deviations from the mean.
TEST_F(InstrData, TracesAreASampleOfAllRuns) {
  const Words runs = WriteTraced("early", 100) + WriteTraced("late", 50);
  const int late = TracesOf("late", runs);
  EXPECT_NEAR(late, 33, 11);
  EXPECT_EQ(TracesOf("early", runs), 100 - late);
  EXPECT_TRUE(Brief(runs).starts_with(":ir :temporal_prof_traces 100 150 "));
  EXPECT_TRUE(
      SameBytes(Text(Words{"-j=1"} + runs), Text(Words{"-j=8"} + runs)));
  EXPECT_EQ(TracesOf("early", Words{"--keep-first-traces"} + runs), 100);
}

TEST_F(InstrData, StoredTracesStandForAllTheRunsThatTheyHaveSeen) {
  Out(Words{"merge", "-o", "old"} + WriteTraced("early", 900));
  Out(Words{"merge", "-o", "new"} + WriteTraced("late", 100));
  for (const Words& inputs : {Words{"old", "new"}, Words{"new", "old"}}) {
    EXPECT_GT(TracesOf("late", inputs), 0);
    EXPECT_LE(TracesOf("late", inputs), 21);
  }
}

TEST_F(InstrData, AFrontEndProfileIsRoundedOnlyForOptimising) {
  // Code after the `if` ran 2 - 1 times, and would seem to have run 1 - 1.
  WriteWords("a", "f 1 2 2 1");
  for (const Words& words :
       {Words{"--weighted-input=0.5,a"}, Words{"--normalize", "a", "a"}}) {
    EXPECT_TRUE(Fails(Words{"merge"} + words,
                      "a: a front-end profile takes no fractional weight"));
    EXPECT_TRUE(Fails(Words{"merge", "--failure-mode=warn"} + words,
                      "--optimization-only"));
  }
  EXPECT_EQ(Brief({"--optimization-only", "--weighted-input=0.5,a"}),
            "f 1 2 1 1");
  EXPECT_EQ(Brief({"--weighted-input=2.0,a"}), "f 1 2 4 2");
}

TEST_F(InstrData, ARepeatedSizeGetsTheWordsThatScriptsSearchFor) {
  WriteWords("sizes", ":ir f 1 1 5 1 1 1 2 8:3 8:2");
  for (const char* format : {"--text", "--binary"})
    EXPECT_TRUE(Holds(Warnings({"merge", format, "sizes"}),
                      "invalid profile created: \"f\""));
  EXPECT_EQ(
      Warnings({"merge", WriteWords("targets", ":ir f 1 1 5 1 0 1 2 f:3 f:2")}),
      "");
}

// Each record brings one site two new values and a known one.
std::string GrowingSite(uint64_t records) {
  std::string text = ":ir\n";
  for (uint64_t i = 1; i <= records; ++i)
    absl::StrAppend(&text, "f\n1\n1\n1\n1\n1\n1\n3\n", (4 * records) - i,
                    ":1\n", i, ":1\n", (i + 1) / 2, ":2\n");
  return text;
}

TEST_F(InstrData, AGrowingSiteTakesTimeInProportionUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([this](size_t scale) {
    Write("a", GrowingSite(1600 * scale));
    return CpuTimeOf([] { EXPECT_OK(ReadInstrProfile("a")); });
  }));
}

TEST_F(InstrData, AGrowingSiteAddsAllItsValues) {
  constexpr uint64_t kRecords = 3000;
  const InstrProfile sum =
      Value(ReadInstrProfile(Write("a", GrowingSite(kRecords))));
  const auto site = sum[0].site(ValueKind::kMemorySize, 0);
  // In the first record, 1 stands twice.
  ASSERT_EQ(site.size(), (2 * kRecords) + 1);
  EXPECT_EQ(std::accumulate(site.begin(), site.end(), uint64_t{0},
                            [](uint64_t total, ValueCount entry) {
                              return total + entry.count;
                            }),
            4 * kRecords);
  EXPECT_EQ(site[0].count, 5);
  EXPECT_EQ(site.back().value, (4 * kRecords) - 1);
}

TEST_F(InstrData, CountersWithoutValueDataMergeWithEmptySites) {
  RawProfile raw = SmallProgram();
  Write("whole", raw.Bytes());
  raw.has_values = false;
  Write("bare", raw.Bytes());
  EXPECT_EQ(Brief({"bare", Write("two", raw.Bytes() + raw.Bytes())}),
            ":ir leaf 9 1 27 main 7 3 3 60 0 2 0 1 0 1 2 0 0 never 3 2 0 0");
  EXPECT_TRUE(
      Holds(Brief({"bare", "whole"}), "main 7 3 2 40 0 2 0 1 2 leaf:9 "));
  EXPECT_EQ(Warnings({"merge", "bare", "whole", "bare"}),
            "warning: bare: it has no value data, as in continuous mode; only "
            "its counters count\n"
            "warning: 2 of 3 inputs have no value data\n");
}

TEST_F(InstrData, BytesAfterAnIndexedProfileAreAnError) {
  Write("plain", SmallProgram().Bytes());
  for (const std::string& raw :
       {std::string("plain"), WriteTraced("traced", 1)[0]}) {
    for (const char* version : {"7", "9", "11", "14"}) {
      const std::string one = Out({"merge", raw, "--indexed-version", version});
      EXPECT_TRUE(Fails({"merge", Write("two", one + one)},
                        absl::StrCat("byte ", one.size(), ": ", one.size(),
                                     " bytes follow the end")));
    }
  }
  EXPECT_EQ(Slimprof({"check", "two"}).status, 1);
}

TEST_F(InstrData, TextWithABareReturnOrANulIsRefused) {
  for (const char* text : {":ir\rf\r1\r1\r5\r", "# note\rf\r1\r1\r5\r"})
    EXPECT_TRUE(Fails({"merge", "--instr", Write("a", text)},
                      "line 1: a bare carriage"));
  for (const std::string name : {"f", "a_longer_name"}) {
    EXPECT_TRUE(Fails({"merge", "--instr",
                       Write("a", ":ir\n" + name + '\0' + "g\n1\n1\n5\n")},
                      "line 2: a NUL"));
  }
}

TEST_F(InstrData, TheLibraryNamesASampleProfile) {
  Write("samples", kPlain);
  for (const char* format : {"--text", "--binary", "--extbinary", "--gcc"}) {
    EXPECT_ERROR(
        ReadInstrProfile(Write("a", Out({"merge", format, "samples"}))),
        "a sample profile");
  }
}

TEST_F(InstrData, TheLibraryLosesNothingWithoutAHandler) {
  constexpr const char* kRemedy = "pass a `warn` handler";
  int warnings = 0;
  const WarningHandler warn = [&warnings](std::string_view) { ++warnings; };
  WriteWords("a", "f 1 1 9 $1 1");
  WriteWords("longer", "f 1 2 1 1");
  for (const std::vector<InstrInput>& inputs :
       {std::vector<InstrInput>{{"a"}, {"longer"}},
        {{"a", uint64_t{1} << 62U}}}) {
    EXPECT_ERROR(MergeInstrProfiles(inputs), kRemedy);
    EXPECT_OK(MergeInstrProfiles(inputs, {.warn = warn}));
  }
  const InstrProfile profile = Value(ReadInstrProfile("a"));
  StringOutput output;
  EXPECT_ERROR(WriteInstrProfile(profile, output, {.indexed_version = 9}),
               "MC/DC bitmaps", kRemedy);
  EXPECT_EQ(output.bytes(), "");
  EXPECT_OK(
      WriteInstrProfile(profile, output, {.indexed_version = 9, .warn = warn}));
  EXPECT_EQ(warnings, 3);
}

TEST_F(InstrData, TheLibraryWritesBackAllThatItRead) {
  Out(Words{"merge", "--temporal-profile-trace-reservoir-size=120", "-o",
            "traces"} +
      WriteTraced("f", 120));
  Out({"merge", "--keep-vtable-symbols", FixturePath("instr/vt.profraw"), "-o",
       "vtables"});
  for (const char* file : {"traces", "vtables"}) {
    StringOutput output;
    ASSERT_OK(WriteInstrProfile(Value(ReadInstrProfile(file)), output));
    EXPECT_TRUE(SameBytes(output.bytes(), ReadFile(file))) << file;
  }
}

}  // namespace
}  // namespace slimprof::test
