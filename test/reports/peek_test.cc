// Expected figures are worked out from the fixtures, and verdicts are clang's.

#include "reports/reports_test.h"

namespace slimprof::test {
namespace {

constexpr const char* kProgram =
    "main:1000:1\n 1: 10\n 2: 40 _ZN5Lexer4NextEv:40\n 5: 2 "
    "_ZN5Lexer4NextEv:2\n"
    " 3: _ZN5Lexer4NextEv:300\n  1: 100\n  2: _ZN5Lexer4PeekEi:150\n   1: 50\n"
    "_ZN5Lexer4NextEv:500:50\n 1: 60\n 1.1: 5\n 3: 30 read:25 "
    "_ZN5Lexer4PeekEc:5\n 2: _ZN5Lexer4PeekEi:70\n  1: 35\n"
    "parse:20:1\n 4: 8 _ZN5Lexer4NextEv:8\n"
    "_ZN5Lexer8NextLineEv:4:1\n 1: 4\n";

class Peek : public Reports {
 protected:
  Peek() { Write("in", kProgram); }
  static Json Of(const std::string& name, const Words& more = {"in"}) {
    return JsonOf(Words{"peek"} + more + Words{name});
  }
  static std::string Lines(const Json& report) {
    std::string text;
    for (const Json& line : report["lines"])
      absl::StrAppend(&text, line["offset"].dump(), ":", line["samples"].dump(),
                      "+", line["inlined_samples"].dump(), " ");
    return text;
  }
};

TEST_F(Peek, TellsAllAboutAFunctionInEveryFormat) {
  for (const char* format :
       {"--text", "--binary", "--extbinary", "--compress-all-sections"}) {
    Out({"merge", "in", format, "-o", "file"});
    Json report = Of("Lexer::Next", {"file"});
    EXPECT_EQ(report["total"], Json({{"samples", 500},
                                     {"share", 500.0 / 1524},
                                     {"rank", 2},
                                     {"ranked", 4}}));
    EXPECT_EQ(report["total_with_inlined"]["samples"], 800);
    EXPECT_EQ(report["own"], Json({{"samples", 95},
                                   {"share", 95.0 / 344},
                                   {"rank", 1},
                                   {"ranked", 4}}));
    EXPECT_EQ(report["own_with_inlined"]["samples"], 195);
    EXPECT_EQ(report["head"], 50);
    EXPECT_EQ(Rows(report["callers"]), "main=42 parse=8 ");
    EXPECT_EQ(Rows(report["callers"], "offset"), "main=2 parse=4 ");
    EXPECT_EQ(Rows(report["inliners"]), "main=300 ");
    EXPECT_EQ(Rows(report["callees"]), "read=25 _ZN5Lexer4PeekEc=5 ");
    EXPECT_EQ(Rows(report["inlinees"]), "_ZN5Lexer4PeekEi=220 ");
    EXPECT_EQ(Lines(report), "1:165+0 2:0+85 3:30+0 ");
  }
  for (const char* format : {"--gcc", "--compbinary", "--use-md5"}) {
    Out({"merge", "in", format, "-o", "file"});
    EXPECT_EQ(Lines(Of("_ZN5Lexer4NextEv", {"file"})), "1:165+0 2:0+85 3:30+0 ")
        << format;
  }
  EXPECT_TRUE(Fails({"peek", "file", "Next"}, "unless --binary"));
}

TEST_F(Peek, PrintsAPage) {
  EXPECT_EQ(Out({"peek", "in", "Next", "-n=1", "--profile-summary-hot-count=70",
                 "--profile-summary-cold-count=3"}),
            R"(Lexer::Next()
  _ZN5Lexer4NextEv

                       Samples    Share  Rank
Total                      500   32.81%  2 of 4
  with inlined copies      800   52.49%  2 of 5
Own lines                   95   27.62%  1 of 4
  with inlined copies      195   56.69%  1 of 5

To clang     warm, since its largest count is 60
Thresholds   hot from 70, cold up to 3
Symbol list  the profile has none
Head count   50
Inlining     hot enough to be inlined again: 1 of 1 copy

Called by (1 of 2)
  Calls   Share  Function, and place of the hottest call
     42  84.00%  main  +2

Inlined into
  Total    Share  Function, and place of the hottest call
    300  100.00%  main  +3

Calls (1 of 2)
  Calls   Share  Function, and place of the hottest call
     25  83.33%  read  +3

Inlines
  Total    Share  Function, and place of the hottest call
    220  100.00%  Lexer::Peek(int)  +2

Hottest lines (1 of 3)
  Own   Share  Offset
  165  58.93%      +1
)");
}

TEST_F(Peek, TakesANameInAnySpelling) {
  for (const char* name : {"_ZN5Lexer4NextEv", "Lexer::Next()", "Lexer::Next",
                           "Next", "4NextE", "5Lexer4Next", "Next("})
    EXPECT_EQ(Of(name)["name"], "_ZN5Lexer4NextEv") << name;
  EXPECT_EQ(Of("tLin")["name"], "_ZN5Lexer8NextLineEv");
  EXPECT_EQ(Of("Peek(char)")["name"], "_ZN5Lexer4PeekEc");
  // A name is no file, even if a file has it.
  Write("parse", ":ir\n");
  EXPECT_EQ(Of("parse")["name"], "parse");
}

TEST_F(Peek, ListsSeveralMatches) {
  EXPECT_EQ(Rows(Of("Peek")["matches"]),
            "_ZN5Lexer4PeekEi=220 _ZN5Lexer4PeekEc=0 ");
  EXPECT_EQ(Of("Lexer")["matches_count"], 4);
  EXPECT_FALSE(Of("Lexer").contains("verdict"));
  EXPECT_TRUE(Holds(Out({"peek", "in", "Peek"}),
                    "Lexer::Peek(char)\n    _ZN5Lexer4PeekEc\n"));
}

TEST_F(Peek, OffersTheNearestNames) {
  EXPECT_TRUE(Fails({"peek", "in", "lexer::nextlin"},
                    "nearest are:\n  Lexer::NextLine\n"));
  EXPECT_TRUE(Fails({"peek", "in", "prase"}, "  parse\n"));
  EXPECT_TRUE(Fails({"peek", "in", "_ZN5Lexer4NextEi"},
                    "nearest are:\n  Lexer::Next()\n"));
  const ProgramResult result = Slimprof({"peek", "--json", "in", "maim"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(Json::parse(result.out)["nearest"][0]["name"], "main");
}

TEST_F(Peek, CountsRecursiveAndDuplicatedCopiesOnce) {
  Write("deep", "f:100:1\n 1: 10\n 2: g:90\n  1: 30\n  2: f:60\n   1: 60\n");
  EXPECT_EQ(Of("f", {"deep"})["total_with_inlined"]["samples"], 100);
  EXPECT_EQ(Lines(Of("f", {"deep"})), "1:70+0 2:0+30 ");
  Write("twice",
        "m:9:1\n 1: f:9\n  1: 9 g:9\n  !Attributes: 4\nf:9:1\n 1: 9 g:9\n");
  Json report = Of("f", {"twice"});
  EXPECT_EQ(report["own_with_inlined"]["samples"], 9);
  EXPECT_EQ(Rows(report["callees"]) + Rows(report["inliners"]), "g=9 m=9 ");
}

TEST_F(Peek, AddsUpContexts) {
  Write("contexts",
        "[a:1 @ f]:40:4\n 1: 40\n[c:2 @ b:7 @ f]:20:2\n 1: 20\n[b:7 @ "
        "f]:30:1\n 1: 30\n[a]:5:0\n 1: 5 f:4\n");
  Json report = Of("f", {"contexts"});
  EXPECT_EQ(Rows(report["contexts"]), "b=50 a=40 ");
  EXPECT_EQ(report["reason"], "its largest count is 90");
  EXPECT_EQ(report["head"], 7);
}

TEST_F(Peek, ConcurrentReportsDoNotDependOnThreads) {
  std::string text;
  for (int i = 0; i < 3000; ++i)
    absl::StrAppend(&text, "c", i, ":9:1\n 1: 2 f:2\n ", i % 7, ": f:7\n  ",
                    i % 5, ": 7 g", i % 3, ":7\n");
  Out({"merge", Write("text", text), "-o", "many"});
  for (const Words& words : {Words{"peek", "many", "f", "-n=0"},
                             {"top", "many", "--inlined", "--focus=c1"},
                             {"diff", "many", "in", "--inlined"},
                             {"diff", "many", "in"}})
    EXPECT_EQ(Out(words + Words{"-j=4"}), Out(words + Words{"-j=1"}));
  EXPECT_EQ(Of("f", {"many", "-j=4"})["own_with_inlined"]["samples"], 21000);
}

// Clang puts a function into a section that is named for its verdict.
TEST_F(Peek, ClangAgreesWithTheVerdicts) {
  REQUIRE_PROGRAM("clang-22");
  const Words names = {"hot",     "warm",  "cold",    "listed",   "called",
                       "inlined", "empty", "entered", "lineless", "zero"};
  std::string source;
  for (const std::string& name : names)
    absl::StrAppend(&source, "int ", name, "(int x) {\n  return x * x;\n}\n");
  Write("app.c", source);
  Write(
      "text",
      "hot:90000000:90000000\n 1: 90000000\nwarm:5000:5000\n 1: "
      "5000\ncold:1:0\n 1: 1\nempty:0:0\n"
      "entered:1:90000000\n 1: 1\nlineless:1:90000000\nzero:1:90000000\n 1: 0\n"
      "other:300:1\n 1: 200 called:200\n 2: inlined:100\n  1: 100\n");
  Out({"merge", "text",
       "--prof-sym-list=" +
           Write("list", "hot\nwarm\ncold\nlisted\ncalled\ninlined\nempty\n"),
       "-o", "app.prof"});
  const std::string code =
      RunProgram({"clang-22", "-O2", "-gline-tables-only",
                  "-ffunction-sections", "-fprofile-sample-use=app.prof", "-S",
                  "app.c", "-o", "-"})
          .out;
  for (const auto& [name, verdict, section] : {std::tuple("hot", "hot", "hot."),
                                               {"warm", "warm", ""},
                                               {"cold", "cold", "unlikely."},
                                               {"listed", "cold", "unlikely."},
                                               {"called", "unknown", ""},
                                               {"inlined", "unknown", ""},
                                               {"empty", "unknown", ""},
                                               {"entered", "cold", "unlikely."},
                                               {"lineless", "unknown", ""},
                                               {"zero", "hot", "hot."}}) {
    EXPECT_EQ(Of(name, {"app.prof"})["verdict"], verdict) << name;
    EXPECT_TRUE(Holds(code, absl::StrCat("\t.text.", section, name, ",")))
        << name;
  }
  EXPECT_EQ(Of("listed", {"app.prof"})["in_symbol_list"], true);
  EXPECT_EQ(Of("other", {"app.prof"})["in_symbol_list"], false);
}

TEST_F(Peek, ReadsInstrumentation) {
  Write("instr",
        ":ir\n_Z1fv\n1\n2\n30\n9000\n1\n0\n1\n2\ng:20\nh:"
        "10\n\ng\n1\n1\n20\n\nh\n1\n1\n0\n");
  Json report = Of("f", {"instr"});
  EXPECT_EQ(report["total"]["samples"], 9030);
  EXPECT_EQ(report["verdict"], "hot");
  EXPECT_EQ(Rows(report["callees"]), "g=20 h=10 ");
  EXPECT_EQ(Lines(report), "1:9000+0 0:30+0 ");
  EXPECT_EQ(Rows(Of("g", {"instr"})["callers"]), "_Z1fv=20 ");
  EXPECT_EQ(Of("h", {"instr"})["verdict"], "cold");
}

}  // namespace
}  // namespace slimprof::test
