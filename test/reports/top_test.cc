// top --focus and --ignore. Expected figures are worked out from the fixtures.

#include "reports/reports_test.h"

namespace slimprof::test {
namespace {

// Totals are twice the sums of lines, and `main` has 10 more.
constexpr const char* kCallTree =
    "main:210:1\n 1: 10\n 2: _ZN5Lexer4NextEv:120\n  1: 20\n  2: "
    "_ZNSt6vectorIiE4sizeEv:80\n   1: 40\n"
    " 3: _Z4EmitR5Lexer:60\n  1: 30\n"
    "_ZN5Lexer4NextEv:10:1\n 1: 5\n"
    "idle:2:1\n 1: 1\n";

class Filters : public Reports {
 protected:
  Filters() { Write("in", kCallTree); }
  static std::string Top(const Words& flags, const char* file = "in") {
    return absl::StrReplaceAll(
        Rows(JsonOf(Words{"top", file} + flags)["functions"]),
        {{"_ZN5Lexer4NextEv", "Next"},
         {"_ZNSt6vectorIiE4sizeEv", "size"},
         {"_Z4EmitR5Lexer", "Emit"}});
  }
};

TEST_F(Filters, FocusKeepsTheStacksThroughAFunction) {
  EXPECT_EQ(Top({"--focus=Lexer"}), "main=120 Next=10 ");
  EXPECT_EQ(Top({"--focus=Lexer", "--inlined"}), "Next=130 main=120 size=80 ");
  EXPECT_EQ(Top({"--focus=Lexer", "--inlined", "--by=own"}),
            "size=40 Next=25 ");
  EXPECT_EQ(Top({"--focus=^idle$", "--focus=Emit"}), "main=60 idle=2 ");
  EXPECT_EQ(Out({"top", "in", "--folded", "--short-names", "--focus=Lexer"}),
            "Lexer::Next 5\nmain;Lexer::Next "
            "20\nmain;Lexer::Next;std::vector::size 40\n");
  // Shares stay those of the whole.
  EXPECT_EQ(JsonOf({"top", "in", "--focus=idle"})["functions"][0]["share"],
            2.0 / 222);
}

TEST_F(Filters, IgnoreDropsThemAndWins) {
  EXPECT_EQ(Top({"--ignore=^std::"}), "main=130 Next=10 idle=2 ");
  EXPECT_EQ(Top({"--ignore=main"}), "Next=10 idle=2 ");
  EXPECT_EQ(Top({"--focus=Lexer", "--ignore=size", "--inlined"}),
            "Next=50 main=40 ");
  EXPECT_EQ(Out({"top", "in", "--folded", "--short-names", "--focus=main",
                 "--ignore=Lexer"}),
            "main 10\nmain;Emit 30\n");
}

TEST_F(Filters, ThePatternChoosesTheSpelling) {
  EXPECT_EQ(Top({"--focus=vector<int>"}), "main=80 ");
  EXPECT_EQ(Top({"--focus=\\(Lexer&"}), "main=60 ");
  EXPECT_EQ(Top({"--focus=^_Z4Emit"}), "main=60 ");
  EXPECT_EQ(Top({"--focus=R5Lexer", "--demangle=false"}), "main=60 ");
  EXPECT_TRUE(
      Fails({"top", "in", "--strict", "--focus=R5Lexer"}, "no name matches"));
  EXPECT_TRUE(Fails({"top", "in", "--ignore=a|"}, "--ignore"));
  EXPECT_TRUE(Fails({"top", "in", "--ignore="}, "empty"));
}

TEST_F(Filters, CallersInAContextAreFrames) {
  Write("contexts",
        "[a:1 @ f]:4:0\n 1: 4\n[b:1 @ f]:2:0\n 1: 2\n[a]:5:0\n 1: 5\n");
  EXPECT_EQ(Top({"--focus=a"}, "contexts"), "a=5 f=4 ");
  EXPECT_EQ(Top({"--ignore=a"}, "contexts"), "f=2 ");
  EXPECT_EQ(Out({"top", "contexts", "--folded", "--focus=b"}), "b;f 2\n");
}

TEST_F(Filters, Md5NamesTakeOnlyWholeNames) {
  Out({"merge", "--use-md5", "in", "-o", "md5"});
  const Json rows = JsonOf({"top", "md5", "--focus=idle"})["functions"];
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["samples"], 2);
  EXPECT_TRUE(Fails({"top", "md5", "--focus=id.e"}, "MD5"));
}

TEST_F(Filters, InstrumentationHasStacksOfOneFrame) {
  Write("instr",
        ":ir\n_ZN1A1fEv\n1\n1\n7\n\n_ZN1A1gEv\n1\n1\n5\n\nh\n1\n1\n9\n");
  EXPECT_EQ(Top({"--focus=^A::", "--ignore=g$"}, "instr"), "_ZN1A1fEv=7 ");
}

}  // namespace
}  // namespace slimprof::test
