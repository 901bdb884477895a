// --binary, on programs that clang and GCC build. Expected lines are those of
// the source below.

#include "reports/reports_test.h"

namespace slimprof::test {
namespace {

constexpr const char* kSource = R"(volatile int sink;
static inline __attribute__((always_inline)) void Square(int x) {
  sink = x * x;
}
static __attribute__((noinline)) void Helper(long x) {
  sink = x;
}
__attribute__((noinline)) void Work(int n) {
  sink = 1;

  for (int i = 0; i < n; ++i)
    Square(i);

  sink = 2;

  Helper(n);
  sink = 3;
}
int main(int n, char**) {
  Work(n);
}
)";

// Work has 80 of the 100 samples, of which 30 are in Square.
constexpr const char* kProfile =
    "_Z4Worki:80:1\n 1: 10\n 3: 10\n 6: 10\n 8: 10 _ZL6Helperl:10\n 9: 10\n 4: "
    "_ZL6Squarei:30\n  1: 30\n"
    "_ZL6Helperl:15:1\n 1: 15\nmain:5:1\n 1: 5 _Z4Worki:5\n";

class WithBinary : public Reports {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    Write("in", kProfile);
  }
  void Build(const std::string& flags, const std::string& source = kSource,
             const char* compiler = "clang++-22") {
    Write("app.cc", source);
    const ProgramResult result = Shell(absl::StrCat(
        compiler, " -O1 -nostdlib -Wl,-e,main app.cc -o app ", flags));
    ASSERT_EQ(result.status, 0) << result.err;
  }
  static Json Check(const char* profile = "in") {
    return JsonOf(
        {"check", "--binary=app", "--ignore=whole-file-load", profile});
  }
  static std::string Misses(const char* profile = "in") {
    return Rows(Check(profile)["binary"]["misses"], "reason");
  }
  static std::string Edited(const char* from, const char* to,
                            const char* text = kSource) {
    return absl::StrReplaceAll(text, {{from, to}});
  }
};

TEST_F(WithBinary, OffsetsBecomeSourceLines) {
  for (const char* flags :
       {"-g", "-gdwarf-4", "-g -gsplit-dwarf",
        "-gline-tables-only -fdebug-info-for-profiling", "-g -m32 -static",
        "-g -gz", "-g -ffile-prefix-map=$PWD=/elsewhere"}) {
    Build(flags);
    Json report = JsonOf({"peek", "--binary=app", "in", "Work"});
    EXPECT_EQ(report["file"], "app.cc") << flags;
    EXPECT_EQ(report["line"], 8) << flags;
    EXPECT_EQ(report["lines"][0]["line"], 12) << flags;
    EXPECT_EQ(report["lines"][0]["source"], "    Square(i);") << flags;
    EXPECT_EQ(Rows(report["callers"], "line"), "main=20 ") << flags;
    EXPECT_EQ(
        JsonOf({"peek", "--binary=app", "in", "Square"})["lines"][0]["source"],
        "  sink = x * x;")
        << flags;
    EXPECT_EQ(Check()["binary"]["match"], 1) << flags;
    EXPECT_EQ(Warnings({"top", "--binary=app", "in"}), "") << flags;
  }
  EXPECT_TRUE(
      Holds(Out({"top", "--binary=app", "in"}), "  Work(int)  app.cc:8\n"));
  EXPECT_TRUE(Holds(Out({"peek", "--binary=app", "in", "Work"}),
                    "    0       30  37.50%    12    Square(i);\n"));
  Build("-g -fdebug-compilation-dir=/elsewhere/src");
  std::filesystem::create_directory("src");
  std::filesystem::rename("app.cc", "src/app.cc");
  EXPECT_EQ(Warnings({"peek", "--binary=app", "in", "Work"}),
            "note: the source is taken from ./src/app.cc\n");
  std::filesystem::remove("src/app.cc");
  EXPECT_TRUE(Holds(Warnings({"peek", "--binary=app", "in", "Work"}),
                    "the source is not there"));
}

TEST_F(WithBinary, GccsLocalFunctionsHaveLinesUnderTheirSymbols) {
  Build("-g", kSource, "g++");
  EXPECT_EQ(JsonOf({"peek", "--binary=app", "in",
                    "_ZL6Helperl"})["lines"][0]["source"],
            "  sink = x;");
}

TEST_F(WithBinary, Md5NamesGetTheirText) {
  Build("-g");
  Out({"merge", "--use-md5", "in", "-o", "md5"});
  for (const Words& words :
       {Words{"top", "--inlined"}, {"top", "--focus=Squ.re"}}) {
    const Words command = words + Words{"--binary=app"};
    EXPECT_EQ(Out(command + Words{"md5"}), Out(command + Words{"in"}));
  }
  EXPECT_TRUE(Holds(Out({"top", "--folded", "--binary=app", "md5"}),
                    "Work(int);Square(int) 30\n"));
  EXPECT_EQ(Out({"peek", "--binary=app", "md5", "Squ"}),
            Out({"peek", "--binary=app", "in", "Squ"}));
  EXPECT_EQ(Check("md5")["binary"]["match"], 1);
}

TEST_F(WithBinary, SymbolsAloneGiveWhatTheyCan) {
  Build("-g -shared -fPIC");
  ASSERT_EQ(Shell("objcopy --only-keep-debug app debug && strip app -o "
                  "stripped && strip -g app")
                .status,
            0);
  EXPECT_TRUE(Holds(Warnings({"peek", "--binary=app", "in", "Work"}),
                    "no debug information"));
  EXPECT_EQ(Check()["binary"]["match"], 1);
  EXPECT_EQ(Check()["binary"]["unchecked"], 1);
  EXPECT_TRUE(
      Holds(Warnings({"check", "--binary=stripped", "in"}), "it is stripped"));
  EXPECT_EQ(JsonOf({"check", "--binary=stripped", "in"})["binary"]["found"],
            0.85);
  EXPECT_EQ(JsonOf({"peek", "--binary=debug", "in", "Work"})["line"], 8);
  EXPECT_EQ(JsonOf({"peek", "--binary=stripped", "--debug-binary=debug", "in",
                    "Work"})["line"],
            8);
  Build("-gline-tables-only");
  EXPECT_TRUE(Holds(Warnings({"check", "--binary=app", "in"}),
                    "-fdebug-info-for-profiling"));
  EXPECT_EQ(Check()["binary"]["match"], 1);
  Build("-s");
  EXPECT_TRUE(Holds(Warnings({"top", "--binary=app", "in"}), "it is stripped"));
  EXPECT_TRUE(Fails({"top", "--binary=app.cc", "in"}, "not an ELF file"));
  EXPECT_TRUE(
      Fails({"top", "--binary=app", "in", "-o", "app"}, "would replace"));
}

TEST_F(WithBinary, AFunctionThatOnlyTheProgramHasIsUnknown) {
  Build("-g");
  Write("small", "main:5:1\n 1: 5\n");
  EXPECT_EQ(JsonOf({"peek", "--binary=app", "small", "Square"})["verdict"],
            "unknown");
}

TEST_F(WithBinary, EditsMoveLines) {
  Build("-g", Edited("volatile int sink;", "\n\nvolatile int sink;"));
  EXPECT_EQ(Check()["binary"]["match"], 1);
  Build("-g", Edited("  sink = 1;", "  // A comment.\n  sink = 1;"));
  EXPECT_EQ(Misses(), "_Z4Worki=\"lines\" ");
  EXPECT_EQ(Check()["binary"]["found"], 1);
  EXPECT_EQ(Check()["binary"]["match"], 0.2);
  Out({"check", "--binary=app", "--min-match=20%", "in"});
  const ProgramResult result =
      Slimprof({"check", "--binary=app", "--min-match=21%", "in"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.out, "80.00%  lines     Work(int)\n"));
  Build("-g");
  Write("long", "_ZL6Helperl:15:1\n 1: 15\n 90: 5\n");
  EXPECT_EQ(Check("long")["binary"]["match"], 0.75);
}

TEST_F(WithBinary, AShiftOfDenseCodeIsFound) {
  const auto dense = [](const char* first, const char* fourth) {
    return absl::StrCat(
        "volatile int sink;\nstatic inline __attribute__((always_inline)) void "
        "G() { sink = 0; }\nint main() {\n",
        first, "sink = 1;\nsink = 2;\nsink = 3;\n", fourth,
        "\nsink = 5;\nsink = 6;\nsink = 7;\nreturn 0; }\n");
  };
  const std::string start = "main:8:1\n 1: 1\n 2: 1\n 3: 1\n";
  Write("whole", start + " 4: 1\n 5: 1\n 6: 1\n 7: 1\n 8: 1\n");
  // Its end was not sampled, so only the call tells.
  Write("call", start + " 4: _ZL1Gv:1\n  0: 1\n");
  Build("-g", dense("", "G();"));
  EXPECT_EQ(Misses("whole") + Misses("call"), "");
  Build("-g", dense("\n", "G();"));
  for (const char* profile : {"whole", "call"})
    EXPECT_EQ(Check(profile)["binary"]["match"], 0) << profile;
  // A line that has lost its code moves no other.
  Build("-g", dense("", ""));
  EXPECT_EQ(Misses("whole"), "");
}

TEST_F(WithBinary, GccsInlinedConstructorsAreFound) {
  Build("-g -O2 -flto",
        "volatile int sink;\nstruct A { A() { sink = 1; } };\nint main() { A "
        "a; }\n",
        "g++");
  EXPECT_EQ(
      Check(Write("own", "_ZN1AC2Ev:1:1\n 0: 1\n").c_str())["binary"]["match"],
      1);
}

TEST_F(WithBinary, MissesHaveCauses) {
  Build("-g", Edited("Square", "Power"));
  EXPECT_EQ(Misses(), "_ZL6Squarei=\"missing\" ");
  EXPECT_EQ(Check()["binary"]["found"], 0.7);
  Build("-g", Edited("Work(int", "Work(unsigned"));
  EXPECT_EQ(Check()["binary"]["misses"][0]["found_as"], "_Z4Workj");
  EXPECT_EQ(Check()["warnings"][0]["code"], "other-mangling");
  EXPECT_EQ(Check(Write("other", kPlain).c_str())["warnings"][0]["code"],
            "other-program");
  EXPECT_EQ(Check(Write("probes", "main:5:1\n 1: 5\n !CFGChecksum: 7\n")
                      .c_str())["warnings"][0]["code"],
            "probes");
  EXPECT_EQ(Check("probes")["binary"]["match"], 0);
}

TEST_F(WithBinary, UniqueSuffixesAreSpottedOnEitherSide) {
  Build("-g");
  Write("unique", Edited("Helperl", "Helperl.__uniq.123", kProfile));
  Out({"merge", "--use-md5", "unique", "-o", "md5"});
  for (const char* profile : {"unique", "md5"}) {
    EXPECT_EQ(Check(profile)["binary"]["found"], 0.85);
    EXPECT_EQ(Check(profile)["warnings"][0]["code"], "suffixes");
  }
  Build("-g -funique-internal-linkage-names");
  EXPECT_TRUE(
      Holds(Check("unique")["warnings"].dump(), "hash of the source's path"));
  // Whether clang matches the names then depends on the format.
  Out({"merge", "in", "-o", "extended"});
  for (const char* profile : {"in", "extended"}) {
    const std::string ir =
        RunProgram({"clang++-22", "-O1", "-g",
                    "-funique-internal-linkage-names",
                    absl::StrCat("-fprofile-sample-use=", profile), "-S",
                    "-emit-llvm", "app.cc", "-o", "-"})
            .out;
    const bool has_unknown =
        static_cast<bool>(Holds(ir, "\"function_entry_count\", i64 -1}"));
    EXPECT_EQ(has_unknown, std::string(profile) == "in");
    EXPECT_EQ(Check(profile)["binary"]["found"], has_unknown ? 0.55 : 1);
    EXPECT_TRUE(
        Holds(Check(profile)["warnings"][0]["message"], "only in the program"));
  }
}

TEST_F(WithBinary, ProbesHaveChecksumsAndLines) {
  Build("-g -fpseudo-probe-for-profiling");
  // Clang states the checksum before each function's name.
  const std::string ir =
      RunProgram({"clang++-22", "-O1", "-fpseudo-probe-for-profiling", "-S",
                  "-emit-llvm", "app.cc", "-o", "-"})
          .out;
  const size_t end = ir.find(", !\"_Z4Worki\"}");
  const size_t start = ir.rfind(' ', end) + 1;
  Write("probes", "_Z4Worki:10:1\n 1: 10\n !CFGChecksum: " +
                      ir.substr(start, end - start) + "\n");
  EXPECT_EQ(Check("probes")["binary"]["match"], 1);
  EXPECT_EQ(
      JsonOf({"peek", "--binary=app", "probes", "Work"})["lines"][0]["source"],
      "  sink = 1;");
  Build("-g -fpseudo-probe-for-profiling",
        Edited("  sink = 1;", "\n\n  sink = 1;"));
  EXPECT_EQ(Check("probes")["binary"]["match"], 1);
  Build("-g -fpseudo-probe-for-profiling",
        Edited("sink = 2;", "if (sink) sink = 2;"));
  EXPECT_EQ(Misses("probes"), "_Z4Worki=\"checksum\" ");
}

TEST_F(WithBinary, InstrumentedProgramsHaveHashes) {
  const auto build = [this](const std::string& source) {
    Write("app.cc", source);
    return Shell("clang++-22 -O1 -fprofile-instr-generate app.cc -o app")
        .status;
  };
  ASSERT_EQ(build(kSource), 0);
  ASSERT_EQ(Shell("LLVM_PROFILE_FILE=raw ./app").status, 0);
  EXPECT_EQ(Check("raw")["binary"]["match"], 1);
  ASSERT_EQ(build(Edited("sink = 2;", "if (sink) sink = 2;")), 0);
  EXPECT_EQ(Misses("raw"), "_Z4Worki=\"checksum\" ");
  Write("app.cc", kSource);
  ASSERT_EQ(Shell("cp app.cc moved.cc && clang++-22 -O1 "
                  "-fprofile-instr-generate moved.cc -o app")
                .status,
            0);
  EXPECT_EQ(Check("raw")["warnings"][0]["code"], "paths");
  Build("-g", Edited("Square", "Power"));
  EXPECT_EQ(Misses("raw"), "app.cc:_ZL6Squarei=\"missing\" ");
  Json report = JsonOf({"peek", "--binary=app", "raw", "Helper"});
  EXPECT_EQ(report["line"], 5);
  EXPECT_EQ(report["total"]["samples"], 1);
}

}  // namespace
}  // namespace slimprof::test
