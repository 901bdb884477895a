// Profiles for GCC.

#include <cstdlib>

#include "generate/generate_test.h"
#include "program/assembly.h"
#include "slimprof/backends/sortedvec.h"
#include "slimprof/generate.h"

namespace slimprof::test {
namespace {

class Gcc : public GenerateTest {
 protected:
  static void Assemble(const std::string& producer, const std::string& code,
                       const std::vector<AssembledFunction>& functions) {
    Link("app", WithDwarf(producer, code, functions));
  }
  // The text of the profile that `counts` give, as app.gcov has it.
  std::string FromCounts(const std::string& counts) {
    Out({"generate", "--strict", "app", Write("counts", counts), "-o",
         "app.gcov"});
    return Text({"app.gcov"});
  }

  // Builds and records `source`, and gives what GCC then makes of it.
  std::string Rebuild(const std::string& compiler, const std::string& source) {
    Run(Split(compiler + " -g -c " + Write("app.c", source)));
    Run(Split("clang++-22 app.o -Wl,--as-needed,-z,now -o app"));
    Record();
    Out(Split("generate --strict app data -o app.gcov"));
    Out(Split("check --strict --binary=app app.gcov"));
    Run(Split(compiler + " -g -c app.c -fauto-profile=app.gcov "
                         "-fdump-tree-fixup_cfg3=after"));
    return ReadFile("after");
  }
  // That of the first block with `statement`. -1 if it has only a guess.
  static double CountAt(const std::string& dump, const std::string& statement) {
    const size_t at = dump.find(statement);
    EXPECT_NE(at, std::string::npos) << statement << " in " << dump;
    const size_t block = dump.rfind("\n  <bb ", at);
    const std::string title =
        dump.substr(block, dump.find('\n', block + 1) - block);
    const size_t count = title.find("[count: ");
    return count == std::string::npos ? -1 : std::stod(title.substr(count + 8));
  }
  void ExpectLoopsAndLocalFunctions(const std::string& compiler);
};

// Line 12 has two blocks. GCC 16 would read the other two discriminators as
// base 1 done 4 times in copy 1, and base 1 in copy 2.
constexpr const char* kFourBlocks = R"(f:
.loc 1 11; nop
.loc 1 12 0 discriminator 1; nop
.loc 1 12 0 discriminator 2; nop
.loc 1 13 0 discriminator 0x8401; nop; nop
.loc 1 13 0 discriminator 0x10001; ret
.Lf:
)";

TEST_F(Gcc, EachReleaseGetsItsDiscriminatorsAndVersion) {
  const std::string counts = "5\n0-0:2\n1-1:30\n2-2:7\n3-4:100\n5-5:9\n0\n";
  for (const auto& [producer, version, lines] :
       {std::tuple("GNU C17 12.2.0 -O2", 2,
                   "f:132:1\n 1: 2\n 2: 30\n 3: 100\n"),
        {"GNU GIMPLE 15.1.0", 2,
         "f:148:1\n 1: 2\n 2.1: 30\n 2.2: 7\n 3.1: 9\n 3.33793: 100\n"},
        {"GNU C++20 16.2.0", 3,
         "f:448:1\n 1: 2\n 2.1: 30\n 2.2: 7\n 3.1: 409\n"}}) {
    Assemble(producer, kFourBlocks, {{"f"}});
    EXPECT_EQ(FromCounts(counts), lines) << producer;
    EXPECT_EQ(ReadFile("app.gcov")[4], version);
    EXPECT_TRUE(Holds(Warnings({"generate", "app", "counts"}),
                      absl::StrCat("format: gcov ", version, ", for GCC")));
  }
}

TEST_F(Gcc, FlagsAndLlvmsNameOverrideTheProducer) {
  Assemble("GNU C17 16.2.0", kFourBlocks, {{"f"}});
  Write("counts", "1\n0-5:2\n0\n");
  const std::string for_llvm = Out(Split("generate --extbinary app counts"));
  std::filesystem::create_symlink(BuiltProgram("slimprof"), "llvm-profgen");
  EXPECT_EQ(Run(Split("./llvm-profgen --binary=app --up=counts --output=-")),
            for_llvm);
  EXPECT_EQ(Out(Split("generate --use-md5 app counts")).substr(0, 8),
            for_llvm.substr(0, 8));
  EXPECT_EQ(Out(Split("generate --gcc app counts"))[4], 3);
  EXPECT_EQ(Out(Split("generate --gcov-version=2 app counts"))[4], 2);
  GenerateReport report;
  for (const auto& [for_gcc, version] :
       {std::pair(std::optional<bool>(), 3), {false, 0}}) {
    Value(GenerateProfile("app", {{"counts"}}, SortedVecBackend(),
                          {.report = &report, .for_gcc = for_gcc}));
    EXPECT_EQ(report.gcov_version, version);
  }

  // One unit from clang is enough, but the samples speak against it.
  Run(Split(
      "clang-22 -g -c " +
      Write("b.c", "__attribute__((section(\".late\"))) void g(void) {}\n")));
  Run(
      Split("clang-22 -gdwarf-4 -g0 -nostdlib -static "
            "-Wl,-Ttext=0x1000,-e,0x1000 app.s b.o -o app"));
  const std::string notes = Warnings({"generate", "app", "counts"});
  EXPECT_TRUE(Holds(notes, "format: extended binary, for LLVM"));
  EXPECT_TRUE(Holds(notes, "100% of the counts are in code from GCC"));
}

TEST_F(Gcc, AnInstructionThatWasHoistedDoesNotMakeItsLineHot) {
  Assemble("GNU C17 12.2.0", R"(f:
.loc 1 11; nop
.loc 1 12 0 is_stmt 0; nop; jz 1f
.loc 1 12 0 is_stmt 1; nop
1: .loc 1 13; ret
.Lf:
)",
           {{"f"}});
  EXPECT_EQ(FromCounts("3\n0-2:100\n4-4:7\n5-5:100\n0\n"),
            "f:207:1\n 1: 100\n 2: 7\n 3: 100\n");
}

TEST_F(Gcc, WhatMustHaveRunBeforeALoopHasACount) {
  // The loop of line 13 lies at 12. Only a longer way to it calls `fail`.
  Assemble("GNU C17 16.2.0", R"(f:
.loc 1 11; call start; jz 1f
.loc 1 12; call fail
1: .loc 1 13; nop; jnz 1b
.loc 1 14; ret
.Lf:
start: .loc 1 11; call deeper; ret
.Lstart:
deeper: .loc 1 11; ret
.Ldeeper:
fail: .loc 1 11; ret
.Lfail:
)",
           {{"f"}, {"start"}, {"deeper"}, {"fail"}});
  EXPECT_EQ(FromCounts("1\nc-d:500\n0\n"),
            "f:501:1\n 1: 1\n 2: 0\n 3: 500\n 4: 0\n"
            "deeper:1:1\n 1: 1\nstart:1:1\n 1: 1\n");
}

TEST_F(Gcc, TheCallsFromMainToAHotFunctionHaveACount) {
  Assemble("GNU C17 16.2.0", R"(f:
.loc 1 11; nop; jnz f; ret
.Lf:
main: .loc 1 11; jz 1f
.loc 1 12; ret
1: .loc 1 13; call run; ret
.Lmain:
run: .loc 1 11; jz 1f
.loc 1 12; ret
1: .loc 1 13; call f; ret
.Lrun:
)",
           {{"f"}, {"main"}, {"run"}});
  EXPECT_EQ(FromCounts("1\n0-1:500\n0\n"),
            "f:500:1\n 1: 500\nmain:2:1\n 1: 1\n 2: 0\n 3: 1\n"
            "run:2:1\n 1: 1\n 2: 0\n 3: 1\n");
}

TEST_F(Gcc, ClonesAddUpAndPartsAreEnteredOnce) {
  Assemble("GNU C17 12.2.0", R"(
main: .loc 1 11; call f; call f.constprop.0
.Lmain:
f: .loc 1 11; jz f.part.0; .loc 1 14; ret
.Lf:
f.part.0: .loc 1 12; nop; jnz f.part.0; ret
.Lf.part.0:
f.constprop.0: .loc 1 11; jz f.constprop.0.cold; ret
.Lf.constprop.0:
f.constprop.0.cold: .loc 1 13; ret
.Lf.constprop.0.cold:
)",
           {{"main"},
            {"f"},
            {"f.part.0", "f"},
            {"f.constprop.0", "f"},
            {"f.constprop.0.cold", "f"}});
  EXPECT_EQ(
      FromCounts("7\n0-0:10\n5-5:10\na-a:10\nc-c:6\nd-e:24\n11-11:10\n14-14:3\n"
                 "5\n0->a:10\n5->11:10\na->d:4\ne->d:20\n11->14:3\n"),
      "f:53:20\n 1: 20\n 2: 24\n 3: 3\n 4: 6\nmain:10:1\n 1: 10 f:20\n");
}

TEST_F(Gcc, Version3HasTheFileOfWhatRan) {
  Assemble("GNU C17 16.2.0",
           "f.lto_priv.0: .loc 1 11; ret\n.Lf.lto_priv.0:\n"
           "f.lto_priv.1: .loc 2 11; ret\n.Lf.lto_priv.1:\n",
           {{"f.lto_priv.0", "f"}, {"f.lto_priv.1", "f", 2}});
  EXPECT_EQ(FromCounts("1\n0-0:5\n0\n"), "f:5:1\n 1: 5\n");
  EXPECT_TRUE(Holds(ReadFile("app.gcov"), std::string("\4\0\0\0a.c\0", 8)));
  // With files, GCC 16 would give lines to only one of the two.
  EXPECT_EQ(FromCounts("2\n0-0:5\n1-1:3\n0\n"), "f:8:1\n 1: 8\n");
  EXPECT_EQ(ReadFile("app.gcov").find(".c"), std::string::npos);
}

// Each statement stores a number of its own, by which its block is found.
constexpr const char* kLocalFunctions = R"(volatile unsigned sink, mark;
struct Job { virtual void run(unsigned) = 0; };
namespace {
struct Hot : Job {
  void run(unsigned x) override {
    if (x % 4 == 0)
      mark = 101;
  }
};
struct Never : Job {
  void run(unsigned x) override {
    if (x % 4 == 0)
      mark = 102;
  }
};
}
Hot hot;
Never never;
Job* volatile jobs[2] = {&hot, &never};
__attribute__((noinline)) static void checked(unsigned x, unsigned step) {
  if (x == ~0u) __builtin_abort();
  mark = 103;
  for (unsigned i = 0; i < sink % 2 + step; ++i) mark = 104;
}
int main() {
  const auto lambda = [](unsigned x) __attribute__((noinline)) {
    if (x % 8 == 0)
      mark = 105;
    sink = 0;
  };
  for (unsigned x = 1; x != 0; ++x) {
    jobs[0]->run(x);
    checked(x, 5);
    lambda(x);
    mark = 106;
  }
}
)";

void Gcc::ExpectLoopsAndLocalFunctions(const std::string& compiler) {
  const std::string dump =
      Rebuild(compiler + " -xc++ -O2 -fno-devirtualize", kLocalFunctions);
  const double turns = CountAt(dump, "{v} 106");
  EXPECT_GT(turns, 100);
  for (const auto& [statement, share] : {std::pair("{v} 101", 0.25),
                                         {"{v} 103", 1},
                                         {"{v} 104", 5},
                                         {"{v} 105", 0.125}}) {
    EXPECT_NEAR(CountAt(dump, statement) / turns, share, share * 0.4)
        << statement;
  }
  // It keeps GCC's guess, which has nothing to do with its namesake.
  EXPECT_NE(CountAt(dump, "{v} 102"), CountAt(dump, "{v} 101"));
  EXPECT_EQ(Text({"app.gcov"}).find("Never"), std::string::npos);
}

TEST_F(Gcc, Gcc12FindsLoopsAndLocalFunctions) {
  REQUIRE_PROGRAM("g++-12");
  ExpectLoopsAndLocalFunctions("g++-12");
}

TEST_F(Gcc, LaterReleasesFindThemToo) {
  bool has_any = false;
  for (const char* variable : {"SLIMPROF_GCC13", "SLIMPROF_GCC14",
                               "SLIMPROF_GCC15", "SLIMPROF_GCC16"}) {
    const char* const compiler = std::getenv(variable);
    if (compiler == nullptr) continue;
    SCOPED_TRACE(compiler);
    ExpectLoopsAndLocalFunctions(compiler);
    has_any = true;
  }
  if (!has_any)
    GTEST_SKIP() << "needs the path of a GCC in SLIMPROF_GCC13 to _GCC16";
}

// GCC splits both functions. It inlines the first test of `apart` into main,
// and the body of `rejoined` into what is left of that.
TEST_F(Gcc, TheBodyOfASplitFunctionIsFound) {
  REQUIRE_PROGRAM("gcc-12");
  const std::string dump =
      Rebuild("gcc-12 -O2", R"(volatile unsigned sink, mark;
__attribute__((noipa)) void other(unsigned x) { sink = x; }
#define BODY other(1); other(x); other(x * 3); other(sink); other(x / 7); other(x + 9)
void apart(unsigned x) {
  if (__builtin_expect(x % 4 != 0, 1)) return;
  mark = 101;
  BODY; BODY;
}
void rejoined(unsigned x) {
  if (__builtin_expect(x % 2 != 0, 1)) return;
  mark = 102;
  BODY; BODY;
}
void (*volatile pointer)(unsigned) = rejoined;
int main(void) {
  for (unsigned x = 1; x != 0; ++x) {
    apart(x);
    pointer(x);
    mark = 103;
  }
}
)");
  EXPECT_TRUE(Holds(Run({"nm", "app"}), "apart.part.0"));
  const double turns = CountAt(dump, "{v} 103");
  EXPECT_NEAR(CountAt(dump, "{v} 101") / turns, 0.25, 0.1);
  EXPECT_NEAR(CountAt(dump, "{v} 102") / turns, 0.5, 0.2);
}

TEST_F(Gcc, CheckFlagsAHotFunctionWithoutAnEntryCount) {
  const auto check = [this](const std::string& text) {
    Out({"merge", "--gcc", Write("text", text), "-o", "app.gcov"});
    return Warnings({"check", "app.gcov"});
  };
  EXPECT_TRUE(Holds(check("hot:9000:0\n 1: 9000\ncold:1:0\n 1: 1\n"),
                    "never run: 1, such as in \"hot\""));
  EXPECT_EQ(check("hot:9000:1\n 1: 9000\ncold:1:0\n 1: 1\n"), "");
}

}  // namespace
}  // namespace slimprof::test
