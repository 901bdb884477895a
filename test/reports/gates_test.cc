// check --baseline and --ignore. Expected figures are worked out from the
// fixtures.

#include "absl/strings/str_split.h"
#include "reports/reports_test.h"

namespace slimprof::test {
namespace {

class Gates : public Reports {
 protected:
  static testing::AssertionResult Stops(const Words& flags,
                                        const std::string& cause) {
    const ProgramResult result = Slimprof(Words{"check"} + flags);
    return result.status == 1 ? Holds(result.err, cause)
                              : testing::AssertionFailure() << result.out;
  }
};

TEST_F(Gates, ABaselineHasLimits) {
  Write("old", "a:60:1\n 1: 60\nb:30:1\n 1: 30\ninlined:10:1\n 1: 10\n");
  Write("new", "a:40:1\n 1: 30\n 2: inlined:10\n  1: 10\n");
  const Words both = {"--baseline=old", "new"};
  Json baseline = JsonOf(Words{"check"} + both)["baseline"];
  EXPECT_EQ(baseline["similarity"],
            JsonOf({"diff", "old", "new"})["similarity"]);
  EXPECT_EQ(baseline["lost"], 0.3);
  EXPECT_EQ(Rows(baseline["lost_functions"]), "b=30 ");
  Out(Words{"check", "--max-lost=30%", "--max-drop=0.6",
            "--min-similarity=10%"} +
      both);
  EXPECT_TRUE(Stops(
      both + Words{"--max-lost=29.999%"},
      "30.000% of the baseline's samples are lost, but --max-lost is 29.999%"));
  EXPECT_TRUE(Stops(both + Words{"--max-drop=59%"}, "60.00% fewer samples"));
  EXPECT_TRUE(
      Stops(both + Words{"--min-similarity=90%"}, "--min-similarity is 90%"));
  // The report says what went, also on failure.
  EXPECT_TRUE(Holds(Slimprof(Words{"check", "--max-lost=0"} + both).out,
                    "30.00%  b\n"));
  EXPECT_EQ(
      Json::parse(
          Slimprof(Words{"check", "--max-lost=0", "--json"} + both).out)["ok"],
      false);
}

TEST_F(Gates, LossesDoNotDependOnInlining) {
  const auto lost = [this](const char* before, const char* after) {
    return JsonOf({"check", "--baseline=" + Write("old", before),
                   Write("new", after)})["baseline"]["lost"];
  };
  const char* inlined = "m:100:1\n 1: 10\n 2: f:90\n  1: 90\n";
  EXPECT_EQ(lost(inlined, "m:100:1\n 1: 100\n"), 0.9);
  EXPECT_EQ(lost(inlined, "f:90:1\n 1: 90\n"), 0.1);
  EXPECT_EQ(lost("m:10:1\n 1: 10\nf:90:1\n 1: 90\n",
                 absl::StrCat(inlined, "f:0:0\n 1: 0\n").c_str()),
            0);
  EXPECT_EQ(JsonOf({"diff", "old", "new"})["now_inlined_count"], 1);
  EXPECT_TRUE(
      Stops({"--baseline=" + Write("zero", "f:0:0\n"), "--max-drop=1%", "new"},
            "the baseline has no samples"));
  EXPECT_TRUE(Fails({"check", "--baseline=old", "--max-lost=1", "new"},
                    "write 1% or 100%"));
}

TEST_F(Gates, BothRoundsOfContextSensitivePgoCount) {
  // Bit 60 of a hash marks the second round.
  const std::string second = "f\n1152921504606846977\n1\n50\n\n";
  Write("both", ":csir\nf\n1\n1\n75\n\n" + second);
  Write("first", ":ir\nf\n1\n1\n75\n");
  Write("second", ":csir\n" + second);
  for (const char* same : {"both", "second"})
    Out({"check", absl::StrCat("--baseline=", same), "--max-lost=0", same});
  EXPECT_TRUE(Stops({"--baseline=both", "--max-lost=1%", "first"},
                    "in the context-sensitive records"));
  EXPECT_TRUE(Stops({"--baseline=both", "--max-lost=1%", "second"},
                    "100.00% of the baseline"));
}

TEST_F(Gates, ContextsAreLostOnlyWithTheirFunction) {
  Write("old", "[a:1 @ f]:5:0\n 1: 5\n[a:1 @ g]:5:0\n 1: 5\n");
  Write("new", "[b:1 @ f]:5:0\n 1: 5\n");
  EXPECT_EQ(Rows(JsonOf({"check", "--baseline=old",
                         "new"})["baseline"]["lost_functions"]),
            "g=5 ");
}

TEST_F(Gates, InstrumentationHasThemToo) {
  Write("old", ":ir\nf\n1\n1\n75\n\ng\n1\n1\n25\n");
  const char* text = ":ir\nf\n1\n1\n75\n";
  EXPECT_EQ(Json::parse(Out({"check", "--json", "--baseline=old", "-"},
                            text))["baseline"]["lost"],
            0.25);
  EXPECT_TRUE(Stops({"--baseline=old", Write("new", text), "--max-lost=10%"},
                    "--max-lost"));
  EXPECT_TRUE(
      Fails({"check", "--baseline=old", "new", "old"}, "take one profile"));
  Write("zero", ":ir\nf\n1\n1\n0\n");
  EXPECT_TRUE(Fails({"check", "--strict", "zero"}, "[no-counts]"));
  Out({"check", "--strict", "--ignore=no-counts", "zero"});
}

TEST_F(Gates, ALimitThatCannotApplyIsAnError) {
  Write("in", kPlain);
  EXPECT_TRUE(Fails({"check", "in", "--max-lost=1%"}, "need --baseline"));
  EXPECT_TRUE(Fails({"check", "in", "--min-match=1%"}, "needs --binary"));
  EXPECT_TRUE(Fails({"check", "in", "--baseline="}, "needs a file"));
  EXPECT_TRUE(Fails({"check", "in", "--binary="}, "needs a file"));
  EXPECT_TRUE(Fails({"check", "in", "--baseline=absent"}, "absent"));
  EXPECT_TRUE(Fails({"check", "in", "--baseline=in", "--min-similarity=90"},
                    "not a share"));
  EXPECT_TRUE(
      Fails({"check", "in", "--baseline=" + Write("old", kPlain), "-o", "old"},
            "would replace"));
}

TEST_F(Gates, CodesCanBeIgnored) {
  Write("in", "f:0:0\n 1: 0\n");
  EXPECT_TRUE(Fails({"check", "--strict", "--ignore=all-zero", "in"},
                    "[whole-file-load]"));
  EXPECT_EQ(Warnings({"check", "--strict", "--ignore=all-zero,whole-file-load",
                      "in"}),
            "");
  EXPECT_EQ(JsonOf({"check", "--ignore=all-zero", "--ignore=whole-file-load",
                    "in"})["warnings"]
                .size(),
            0);
  EXPECT_TRUE(Fails({"check", "--ignore=all-zeros", "in"}, "is not one of"));
}

TEST_F(Gates, TheManualHasEveryCode) {
  const std::string message = Slimprof({"check", "--ignore=x", "in"}).err;
  const std::string list =
      message.substr(0, message.find(';')).substr(message.find("one of ") + 7);
  const Words codes = absl::StrSplit(list, ", ");
  EXPECT_GT(codes.size(), 10);
  const std::string manual = ReadFile(SourcePath("docs/check.md"));
  for (const std::string& code : codes)
    EXPECT_TRUE(Holds(manual, "| `" + code + "` |"));
}

}  // namespace
}  // namespace slimprof::test
