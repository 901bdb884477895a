// --binary, on programs that clang and GCC build. Expected lines are those of
// the fixture's source.

#include "reports/with_binary.h"
#include "slimprof/fit.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

TEST_F(WithBinary, TheLibraryFindsLinesAndMisses) {
  Build("-g");
  const Binary binary = Value(Binary::Open("app"));
  const Profile profile = Parse(std::string(kProfile) + "gone:25:1\n 1: 25\n");
  const FunctionReport work =
      Value(ExplainFunction(profile, "_Z4Worki", {.binary = binary}));
  EXPECT_EQ(work.start.line, 8U);
  EXPECT_EQ(work.lines.at(0).source, "    Square(i);");
  const Fit fit = Value(MeasureFit(profile, binary));
  EXPECT_EQ(fit.match, 0.8);
  ASSERT_EQ(fit.misses.size(), 1U);
  EXPECT_EQ(fit.misses[0].name, "gone");
  EXPECT_EQ(fit.misses[0].reason, Fit::Reason::kMissing);
  EXPECT_ERROR(MeasureFit(profile, Binary()), "no program");
}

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

TEST_F(WithBinary, AnEditedSourceIsNotShown) {
  const Words peek = {"peek", "--binary=app", "in", "Work"};
  for (const char* flags :
       {"-g", "-g -gsplit-dwarf", "-g -fno-integrated-as"}) {
    Build(flags);
    // A new checkout is newer than the program, and yet the same.
    ASSERT_EQ(Shell("touch -d yesterday app").status, 0);
    EXPECT_EQ(Warnings(peek), "") << flags;
    EXPECT_TRUE(Holds(Out(peek), "Square(i);")) << flags;
    Write("app.cc", absl::StrCat("\n", kSource));
    EXPECT_FALSE(JsonOf(peek)["lines"][0].contains("source")) << flags;
    EXPECT_TRUE(Holds(Warnings(peek), "another version of this file")) << flags;
  }
  // Before DWARF 5 there is no sum.
  Build("-gdwarf-4");
  ASSERT_EQ(Shell("touch -d yesterday app").status, 0);
  EXPECT_TRUE(Holds(Warnings(peek), "is newer than the program"));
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

TEST_F(WithBinary, LessThanHalfAMatchFailsByDefault) {
  Build("-g");
  Out({"check", "--binary=app",
       Write("half", "main:5:1\n 1: 5\ngone:5:1\n 1: 5\n")});
  Write("samples", "main:49:1\n 1: 49\ngone:51:1\n 1: 51\n");
  Write("counts", ":ir\nmain\n1\n1\n49\n\ngone\n1\n1\n51\n");
  for (const char* profile : {"samples", "counts"}) {
    const ProgramResult result = Slimprof({"check", "--binary=app", profile});
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(Holds(result.err,
                      "49.00% of the samples fit the program, but "
                      "--min-match is 50% by default"));
    EXPECT_FALSE(Holds(result.out, ": ok"));
    Out({"check", "--binary=app", "--min-match=49%", profile});
  }
}

TEST_F(WithBinary, MovedLinesHaveNoSource) {
  // Work's lines from +6 on are now four lower, and those before are in place.
  Build("-g", Edited("  sink = 2;", "\n\n\n\n  sink = 2;"));
  ASSERT_EQ(Check()["binary"]["match"], 0.7);
  const Words peek = {"peek", "--binary=app", "in", "Work"};
  const Json report = JsonOf(peek);
  ASSERT_EQ(report["lines"].size(), 6);
  for (const Json& line : report["lines"]) {
    const bool moved = line["offset"] >= 6;
    EXPECT_EQ(line.contains("moved"), moved) << line;
    EXPECT_EQ(line.contains("source"), !moved) << line;
    EXPECT_EQ(line.contains("line"), !moved) << line;
  }
  EXPECT_TRUE(Holds(Out(peek), "12.50%    +6\n"));
  EXPECT_TRUE(Holds(Out(peek), "  Helper(long)  +8\n"));
  EXPECT_TRUE(Holds(Warnings(peek), "the lines of this function have moved"));
  const Words callee = {"peek", "--binary=app", "in", "Helper"};
  EXPECT_TRUE(Holds(Out(callee), "  Work(int)  +8\n"));
  EXPECT_TRUE(Holds(Out(callee), "  sink = x;\n"));
  EXPECT_TRUE(Holds(Warnings(callee), "the lines of a caller have moved"));
}

TEST_F(WithBinary, ACopyInAnotherUnitShowsThatLinesHaveNotMoved) {
  const std::string shared =
      "extern volatile int sink;\n"
      "inline __attribute__((always_inline)) void F(bool more) {\n"
      "  sink = 1;\n  if (more) {\n    sink = 2;\n    sink = 3;\n"
      "    sink = 4;\n  }\n}\n";
  Write("other.cc", shared + "void G() { F(true); }\n");
  Build("-g other.cc",
        shared + "volatile int sink;\nint main() { F(false); }\n");
  Write("in", "_Z1Fb:4:1\n 1: 1\n 3: 1\n 4: 1\n 5: 1\n");
  ASSERT_EQ(Check()["binary"]["match"], 1);
  EXPECT_TRUE(Holds(Out({"peek", "--binary=app", "in", "F"}), "sink = 4;"));
}

TEST_F(WithBinary, LineZeroHasOneName) {
  // Work begins on line 8, so line 0 is 8 above it.
  Write("old", "_Z4Worki:20:1\n 1: 10\n 65528: 10 main:10\n");
  // The function has since moved down by two lines.
  Write("new", "_Z4Worki:100:1\n 1: 10\n 65526: 90\n");
  const auto expect_one_name = [](const Words& flags) {
    const std::string page = Out(Words{"peek", "old", "Work"} + flags);
    EXPECT_TRUE(Holds(page, "  main  no line\n"));
    EXPECT_TRUE(Holds(page, "50.00%  no line"));
    EXPECT_TRUE(Holds(Out(Words{"peek", "old", "main"} + flags),
                      "  Work(int)  no line\n"));
  };
  expect_one_name({});
  for (const char* before : {"", "\n\n"}) {
    Build("-g", absl::StrCat(before, kSource));
    expect_one_name({"--binary=app"});
  }
  EXPECT_TRUE(Holds(Out({"diff", "--function=Work", "old", "new"}),
                    "  50.000%  90.000%  +40.000  no line\n"));
  EXPECT_TRUE(Holds(Out({"diff", "--function=Work", "old", "new"}),
                    "  50.000%  10.000%  -40.000  +1\n"));
  EXPECT_TRUE(Holds(Out({"diff", "--json", "--function=Work", "old", "new"}),
                    "\"no_line\": true"));
  EXPECT_EQ(JsonOf({"peek", "new", "Work"})["lines"][0]["no_line"], true);
  // Here 16 bits hold the distance to line 0 as 65536 - 40008.
  Build("-g", std::string(40000, '\n') + kSource);
  Write("old", "_Z4Worki:20:1\n 1: 10\n 25528: 10 main:10\n");
  expect_one_name({"--binary=app"});
}

TEST_F(WithBinary, ALineAboveItsFunctionIsStillALine) {
  Build("-g", Edited("  sink = 3;", "#line 1\n  sink = 3;\n#line 18"));
  Write("both", "_Z4Worki:3:1\n 65528: 1\n 65529: 2\n");
  EXPECT_TRUE(Holds(Out({"peek", "both", "Work"}),
                    "66.67%       -7\n    1  33.33%  no line\n"));
  Write("alone", "_Z4Worki:2:1\n 65529: 2\n");
  EXPECT_EQ(
      JsonOf({"peek", "--binary=app", "alone", "Work"})["lines"][0]["line"], 1);
}

TEST_F(WithBinary, TheSourceIsNotReplacedByTheReport) {
  // In the second, every line has moved, and none is shown.
  for (const std::string& source :
       {std::string(kSource),
        Edited("  sink = 1;", "\n\n\n\n\n\n\n\n\n\n  sink = 1;")}) {
    Build("-g", source);
    EXPECT_TRUE(Fails({"peek", "--binary=app", "in", "Work", "-o", "app.cc"},
                      "would replace"));
    EXPECT_EQ(ReadFile("app.cc"), source);
  }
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
  const Words peek = {"peek", "--binary=app", "probes", "Work"};
  EXPECT_FALSE(JsonOf(peek)["lines"][0].contains("source"));
  EXPECT_TRUE(
      Holds(Warnings(peek), "control flow of this function has changed"));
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
