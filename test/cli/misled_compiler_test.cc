// What clang makes of a profile after each command that could mislead it.

#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

constexpr const char* kKitchen = R"(void yes(void), no(void);
void stir(int n) {
  if (n)
    yes();
  else
    no();
}
void sift(int n) {
  if (n)
    yes();
  else
    no();
}
)";
constexpr const char* kStir = "stir:16000:8000\n 1: 8000\n 2: 7000\n 4: 1000\n";
constexpr const char* kSift = "sift:12000:6000\n 1: 6000\n 2: 5000\n 4: 1000\n";

class Misled : public CliTest {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang-22");
    Write("kitchen.c", kKitchen);
    Write("symbols", "stir\nsift\n");
  }

  static std::string Clang(const Words& flags) {
    const ProgramResult clang =
        RunProgram(Words{"clang-22", "-O2", "-gline-tables-only"} + flags);
    EXPECT_EQ(clang.status, 0) << clang.err;
    return clang.out;
  }
  static std::string Ir(const std::string& profile,
                        const Words& source = {"kitchen.c"}) {
    return Clang(Words{"-S", "-emit-llvm", "-o", "-",
                       "-fprofile-sample-use=" + profile} +
                 source);
  }
  // The section that `function` lands in: hot, unlikely or plain text.
  static std::string SectionOf(const std::string& function,
                               const std::string& profile) {
    const std::string assembly =
        Clang({"-S", "-o", "-", "-ffunction-sections",
               "-fprofile-sample-use=" + profile, "kitchen.c"});
    for (const char* kind : {"hot", "unlikely"}) {
      if (Holds(assembly, std::string(".text.") + kind + "." + function))
        return kind;
    }
    return "plain";
  }
  void WriteListed(const std::string& text) {
    Out({"merge", Write("in.txt", text), "--prof-sym-list=symbols", "-o",
         "whole"});
  }
};

TEST_F(Misled, AListedFunctionThatNeverRanIsCold) {
  WriteListed(kStir);
  EXPECT_EQ(SectionOf("sift", "whole"), "unlikely");
  Out({"trim", "--top=1", "whole", "-o", "part"});
  EXPECT_EQ(SectionOf("sift", "part"), "unlikely");
}

TEST_F(Misled, AFunctionThatWasCutIsNotCold) {
  const std::string both = std::string(kStir) + kSift;
  Write("only_stir", "stir\n");
  WriteListed(both);
  const std::string limit =
      "--output-size-limit=" + std::to_string(ReadFile("whole").size() - 1);
  const std::vector<std::pair<std::string, Words>> cases = {
      {both, {"trim", "--top=1"}},
      {both, {"trim", "--share=50%"}},
      {both, {"trim", "--remove=sift"}},
      {both, {"trim", limit}},
      {both, {"merge", limit}},
      {both, {"merge", "--function=stir"}},
      {both, {"merge", "--no-function=sift"}},
      {both, {"merge", "--use-md5", "--function=stir"}},
      {both,
       {"merge", "--sample-trim-cold-context",
        "--profile-summary-cold-count=13000"}},
      {both, {"extract", "--functions-from=only_stir"}},
      {"stir:5:1\n 1: 5\nsift:5:1\n 1: 5\nother:9:1\n 1: 9\n",
       {"trim", "--drop-identical=2"}},
      {"stir:900:1\n 1: sift:900\n  1: 900\n",
       {"trim", "--max-inline-depth=0"}},
      {"stir:900:1\n 1: 900 sift:900\n", {"trim", "--drop-targets"}}};
  for (const auto& [text, command] : cases) {
    WriteListed(text);
    Out(command + Words{"whole", "-o", "part"});
    EXPECT_EQ(SectionOf("sift", "part"), "plain") << command.back();
  }
}

TEST_F(Misled, AnExtractKeepsItsMentionsThroughAMerge) {
  WriteListed(std::string(kStir) + "other:900:1\n 1: sift:900\n  1: 900\n");
  Out({"extract", "--functions-from=symbols", "whole", "-o", "part"});
  Out({"merge", "--compress-all-sections", "part", "-o", "converted"});
  EXPECT_EQ(SectionOf("sift", "converted"), SectionOf("sift", "whole"));
}

TEST_F(Misled, AKeptFunctionStaysHot) {
  // The tail is over 1% of all samples, so the hot threshold lies in it.
  std::string text =
      "stir:900000:400000\n 1: 400000\n 2: 400000\n 4: 100000\n"
      "sift:3000:1500\n 1: 1500\n 2: 1400\n 4: 100\n";
  for (int i = 0; i < 20; ++i)
    text += "drop" + std::to_string(i) + ":900:1\n 1: 900\n";
  Out({"merge", Write("in.txt", text), "-o", "whole"});
  ASSERT_EQ(SectionOf("sift", "whole"), "hot");
  Out({"trim", "--top=2", "whole", "-o", "part"});
  Out({"extract", "--functions-from=symbols", "whole", "-o", "extract"});
  Out({"merge", "--use-md5", "extract", "-o", "converted"});
  Out({"merge", "--weighted-input=3,part", "-o", "weighted"});
  Out({"merge", "--scale=0.5", "part", "-o", "scaled"});
  Out({"trim", "--max-targets=1", "part", "-o", "again"});
  Out({"merge", "whole", "-o", "limited",
       "--output-size-limit=" + std::to_string(ReadFile("part").size() + 100)});
  for (const char* part : {"part", "extract", "converted", "weighted", "scaled",
                           "again", "limited"}) {
    EXPECT_EQ(SectionOf("sift", part), "hot") << part;
    EXPECT_EQ(Warnings({"check", "--strict", part}), "");
  }
  // These samples are said not to belong, so the rest decides what is hot.
  Out({"trim", "--remove=drop", "whole", "-o", "removed"});
  EXPECT_EQ(SectionOf("sift", "removed"), "plain");
}

TEST_F(Misled, AKeptFunctionStaysHotWithoutTheInlineesOfOthers) {
  std::string text =
      "sift:3000:1500\n 1: 1500\n 2: 1400\n 4: 100\n"
      "stir:918000:400000\n 1: 400000\n 2: 400000\n 4: 100000\n";
  for (int i = 0; i < 20; ++i)
    text += " 9: drop" + std::to_string(i) + ":900\n  1: 900\n";
  Out({"merge", Write("in.txt", text), "-o", "whole"});
  ASSERT_EQ(SectionOf("sift", "whole"), "hot");
  for (const char* limit : {"--max-inline-depth=0", "--max-inlinees=1"}) {
    Out({"trim", limit, "whole", "-o", "part"});
    EXPECT_EQ(SectionOf("sift", "part"), "hot") << limit;
    EXPECT_EQ(Warnings({"check", "--strict", "part"}), "");
  }
  EXPECT_TRUE(SameBytes(Out({"trim", "--max-inlinees=20", "whole"}),
                        ReadFile("whole")));
  Out({"trim", "--remove=drop", "--max-inlinees=1", "whole", "-o", "removed"});
  EXPECT_EQ(SectionOf("sift", "removed"), "plain");
}

TEST_F(Misled, GuidsSurviveText) {
  Out({"merge", "--use-md5", Write("in.txt", kStir), "-o", "hashed"});
  const std::string guids = Text({"hashed"});
  Out({"merge", Write("guids.txt", guids), "-o", "again"});
  EXPECT_TRUE(Holds(Ir("again"), "branch_weights"));
  EXPECT_EQ(Ir("again"), Ir("hashed"));

  Out({"merge", Write("named.txt", std::string(kStir) + kSift), "-o", "named"});
  Out({"merge", Write("mixed.txt", guids + kSift), "-o", "mixed"});
  EXPECT_EQ(Ir("mixed"), Ir("named"));
}

TEST_F(Misled, AWideDiscriminatorProvesTheFlowSensitiveFlag) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  Write("flow.txt",
        "stir:16000:8000\n 1: 8000\n 2: 50\n 2.8192: 6950\n 4: 1000\n");
  Out({"merge", "flow.txt", "-o", "inferred"});
  EXPECT_TRUE(SameBytes(ReadFile("inferred"),
                        LlvmMerge({"flow.txt", "--profile-isfs"})));
  Out({"merge", "flow.txt", "--profile-isfs=false", "-o", "overruled"});
  EXPECT_TRUE(SameBytes(ReadFile("overruled"), LlvmMerge({"flow.txt"})));
  EXPECT_TRUE(Holds(Ir("inferred"), "i32 1000, i32 7000"));
  EXPECT_FALSE(Holds(Ir("overruled"), "i32 1000, i32 7000"));
}

TEST_F(Misled, TheAdvisedScaleSavesTheBranchWeights) {
  Write("large.txt",
        "stir:160000000000:80000000000\n 1: 80000000000\n 2: 70000000000\n 4: "
        "10000000000\n");
  EXPECT_TRUE(
      Holds(Warnings({"merge", "large.txt", "-o", "large"}), "--scale=0.05"));
  EXPECT_EQ(Warnings({"merge", "large", "--scale=0.05", "-o", "scaled"}), "");
  EXPECT_TRUE(
      Holds(Ir("scaled"), "i32 500000000, i32 -794967296"));  // 3,500,000,000.
}

TEST_F(Misled, AnExtractHoldsHelpersThatWereInlinedAway) {
  Write("helpers.c", R"(void yes(void), no(void);
static void inner(int n) {
  if (n)
    yes();
  else
    no();
}
static void outer(int n) {
  inner(n);
}
void serve(int n) {
  outer(n);
}
)");
  Write("in.txt",
        "serve:8000:8000\n 1: 8000 outer:8000\nouter:8000:8000\n 1: 8000 "
        "inner:8000\n"
        "inner:16000:8000\n 1: 8000\n 2: 7000\n 4: 1000\nother:5:1\n 1: 5\n");
  Clang({"-c", "helpers.c"});
  Out({"merge", "in.txt", "-o", "whole"});
  for (const char* format : {"--format=just-symbols", "--format=bsd",
                             "--format=posix", "-A", "-S"}) {
    Write("list", RunProgram({"nm", format, "helpers.o"}).out);
    EXPECT_TRUE(Holds(
        Warnings({"extract", "--functions-from=list", "whole", "-o", "part"}),
        "Kept 3 of 4"))
        << format;
  }
  EXPECT_TRUE(Holds(Ir("part", {"helpers.c"}), "i32 1000, i32 7000"));
  EXPECT_EQ(Ir("part", {"helpers.c"}), Ir("whole", {"helpers.c"}));
}

TEST_F(Misled, TheRecipeListsBodiesThatOnlyTheOptimiserSees) {
  REQUIRE_PROGRAM("llvm-nm-22");
  Write("jar.cc", R"(void yes(), no();
inline void pour(int n) {
  if (n)
    yes();
  else
    no();
}
template <class T> struct Jar {
  void tip(T n) { pour(n); }
};
extern template struct Jar<int>;
void serve(Jar<int>& jar, int n) {
  jar.tip(n);
}
)");
  Write("in.txt",
        "_Z5serveR3JarIiEi:8000:8000\n 1: 8000\n"
        "_Z4pouri:16000:8000\n 1: 8000\n 2: 7000\n 4: 1000\n");
  Clang({"-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "jar.cc"});
  Write("list", RunProgram({"llvm-nm-22", "jar.bc"}).out);
  Out({"merge", "in.txt", "-o", "whole"});
  Out({"extract", "--functions-from=list", "whole", "-o", "part"});
  EXPECT_TRUE(Holds(Ir("part", {"jar.cc"}), "i32 1000, i32 7000"));
  EXPECT_EQ(Ir("part", {"jar.cc"}), Ir("whole", {"jar.cc"}));
}

TEST_F(Misled, AnExtractHoldsTheOldNameOfARenamedProbeFunction) {
  Write("probed.c", R"(void p(void), q(void), r(void), s(void);
__attribute__((noinline)) void strain(int n) {
  if (n) p(); else q();
  if (n > 9) r(); else s();
}
void serve(int n) { strain(n); }
)");
  const Words source = {"-fpseudo-probe-for-profiling", "probed.c"};
  // Clang gives each function's checksum as !{i64 GUID, i64 CHECKSUM, !"NAME"}.
  const std::string ir = Clang(Words{"-S", "-emit-llvm", "-o", "-"} + source);
  const auto checksum = [&](const std::string& function) {
    const size_t end = ir.find(", !\"" + function + "\"}");
    const size_t begin = ir.rfind(' ', end) + 1;
    return " !CFGChecksum: " + ir.substr(begin, end - begin) + "\n";
  };
  Write("in.txt", "serve:16000:8000\n 1: 8000\n 2: 8000 sieve:8000\n" +
                      checksum("serve") +
                      "sieve:56000:8000\n 1: 8000\n 2: 7000\n 3: 7000 p:7000\n "
                      "4: 1000\n 5: 1000 q:1000\n"
                      " 6: 8000\n 7: 6000\n 8: 6000 r:6000\n 9: 2000\n 10: "
                      "2000 s:2000\n 11: 8000\n" +
                      checksum("strain"));
  Write("list", "serve\nstrain\np\nq\nr\ns\n");
  Out({"merge", "in.txt", "-o", "whole"});
  Out({"extract", "--functions-from=list", "whole", "-o", "part"});
  EXPECT_TRUE(Holds(Ir("part", source), "i32 1000, i32 7000"));
  EXPECT_EQ(Ir("part", source), Ir("whole", source));
}

}  // namespace
}  // namespace slimprof::test
