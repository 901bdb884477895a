// Raw profiles that have only counters find their records in their programs.

#include <filesystem>
#include <string>

#include "cli/memory_sweep.h"
#include "generate/generate_test.h"

namespace slimprof::test {
namespace {

struct CorrelationCase {
  std::string release;  // Of clang.
  std::string mode;
  std::string flag;  // That names a program.
};

// A program and its library. Two files define the weak `hook`.
class Correlating : public GenerateTest,
                    public testing::WithParamInterface<CorrelationCase> {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang-" + GetParam().release);
    Write("part.c", "int part(int x) { return x > 2 ? 1 : x == 1 ? 5 : 0; }\n");
    Write("main.c",
          "int part(int);\n"
          "__attribute__((weak)) int hook(int x) { return x > 4 ? x : 0; }\n"
          "int main(void) { for (int i = 0; i < 7; ++i) part(hook(i)); }\n");
    Write("loser.c",
          "__attribute__((weak)) int hook(int x) {\n"
          "  for (; x > 9; --x) if (x % 2 && x % 3) return 2;\n"
          "  return 1;\n}\n");
  }

  // Leaves a raw file for each in `runs`.
  static void Train(const std::string& runs, const std::string& flags,
                    bool has_ids = true) {
    const std::string clang =
        "clang-" + GetParam().release + " -g " + flags + " -Wl,--build-id=";
    Run(Split(clang + (has_ids ? "0xaa112233" : "none") +
              " -shared -fPIC part.c -o part.so"));
    Run(Split(clang + (has_ids ? "0xbb112233" : "none") +
              " main.c loser.c ./part.so -o app"));
    Run({"env", "LLVM_PROFILE_FILE=" + runs + "/%m.profraw", "./app"});
  }
  static std::string Correlated(
      const std::string& flags = "-fprofile-instr-generate") {
    return flags + " -mllvm -profile-correlate=" + GetParam().mode;
  }
  static Words Giving(const Words& programs) {
    Words words = {"merge", "--text", "runs"};
    for (const std::string& program : programs)
      words.push_back(GetParam().flag + "=" + program);
    return words;
  }
  void ExpectCounts(const Words& merge) const {
    Write("sum", Out(merge));
    const std::string shown =
        Out({"show", "--all-functions", "--counts", "sum"});
    // hook, main and part.
    for (const char* counts :
         {"7\n    Block counts: [2]", "1\n    Block counts: [7]",
          "7\n    Block counts: [2, 0]"})
      EXPECT_TRUE(Holds(shown, std::string("Function count: ") + counts));
    EXPECT_TRUE(Holds(shown, "Total functions: 3\n"));
  }
};

TEST_P(Correlating, EachRunFindsItsProgramByItsBuildId) {
  Train("runs", Correlated());
  ExpectCounts(Giving({"app", "part.so"}));
  EXPECT_EQ(Out({"check", "runs", GetParam().flag + "=app",
                 GetParam().flag + "=part.so"}),
            "2 files: 2 ok\n");
  EXPECT_TRUE(Fails(Giving({}), "give its program with --"));
  EXPECT_TRUE(Fails(Giving({"app"}),
                    "it is from the build aa112233, but app is bb112233"));

  const Words search = Giving({}) + Words{"--correlate=" + GetParam().mode,
                                          "--debug-file-directory=a",
                                          "--debug-file-directory=b"};
  for (const char* folder : {"a/.build-id/aa", "b/.build-id/bb"})
    std::filesystem::create_directories(folder);
  std::filesystem::copy("part.so", "a/.build-id/aa/112233.debug");
  EXPECT_TRUE(Fails(search, "it is from the build bb112233, and no program"));
  const std::string found = "b/.build-id/bb/112233.debug";
  std::filesystem::copy("app", found);
  ExpectCounts(search);
  EXPECT_EQ(Slimprof(search + Words{"-o", found}).status, 1);
  EXPECT_TRUE(SameBytes(ReadFile(found), ReadFile("app")));
  Write(found, ReadFile("part.so"));
  EXPECT_TRUE(Fails(search, "another build id than its name says"));
}

TEST_P(Correlating, DebugSectionsMayBeCompressed) {
  REQUIRE_PROGRAM("llvm-objcopy-22");
  Train("runs", Correlated());
  Run(Split("llvm-objcopy-22 --compress-debug-sections=zstd app"));
  Run(Split("llvm-objcopy-22 --compress-debug-sections=zlib part.so"));
  ExpectCounts(Giving({"app", "part.so"}));
}

TEST_P(Correlating, WithoutBuildIdsTheNumberOfCountersTells) {
  Train("runs", Correlated(), /*has_ids=*/false);
  ExpectCounts(Giving({"app", "part.so"}));
  EXPECT_TRUE(Fails(Giving({"app"}), "bytes of counters, unlike app"));
  std::filesystem::copy("app", "twin");
  EXPECT_TRUE(
      Fails(Giving({"app", "part.so", "twin"}), "it fits both app and twin"));
}

TEST_P(Correlating, IrCountsAreThoseOfAnOrdinaryBuild) {
  Write("loser.c", "int unused(void) { return 0; }\n");
  Train("ordinary", "-fprofile-generate");
  EXPECT_TRUE(Fails({"merge", "ordinary", GetParam().flag + "=app"},
                    "app: unable to correlate profile"));
  Train("runs", Correlated("-fprofile-generate"));
  EXPECT_EQ(Out(Giving({"app", "part.so"})), Text({"ordinary"}));
}

using CorrelatingUnsanitized = Correlating;

TEST_P(CorrelatingUnsanitized, WhenMemoryEnds) {
  REQUIRE_PROGRAM("prlimit");
  Train("runs", Correlated());
  MemorySweep("merge runs " + GetParam().flag + "=app " + GetParam().flag +
              "=part.so")
      .Run();
}

std::string NameOfCase(const testing::TestParamInfo<CorrelationCase>& test) {
  return (test.param.mode == "binary" ? "Binary" : "DebugInfo") +
         test.param.release;
}

INSTANTIATE_TEST_SUITE_P(
    Clang, Correlating,
    testing::Values(CorrelationCase{"22", "binary", "--binary-file"},
                    CorrelationCase{"22", "debug-info", "--debug-info"},
                    CorrelationCase{"23", "binary", "--binary-file"},
                    CorrelationCase{"23", "debug-info", "--debug-info"}),
    NameOfCase);
INSTANTIATE_TEST_SUITE_P(Clang, CorrelatingUnsanitized,
                         testing::Values(CorrelationCase{"22", "debug-info",
                                                         "--debug-info"}),
                         NameOfCase);

using CorrelatingByBinary = GenerateTest;

TEST_F(CorrelatingByBinary, InstrumentedCountsFindTheirNamesInTheProgram) {
  Write("a.c",
        "int f(int x) { return x > 1 && x < 5; }\nint main(int n, char** v) { "
        "return f(n); }\n");
  const std::string flags =
      "clang-22 -fprofile-instr-generate -fcoverage-mapping -Wl,--build-id "
      "a.c ";
  Run(Split(flags + "-mllvm -profile-correlate=binary -o app"));
  Run(Split("env LLVM_PROFILE_FILE=small ./app"));
  Run(Split(
      "llvm-profdata-22 merge --binary-file=app small small -j 1 -o theirs"));
  EXPECT_TRUE(SameBytes(Out({"merge", "--indexed-version=13",
                             "--binary-file=app", "small", "small"}),
                        ReadFile("theirs")));
  EXPECT_TRUE(
      Holds(Out({"check", "--binary-file=app", "small"}), "ok, 2 functions"));
  EXPECT_TRUE(Fails({"merge", "small"}, "give its program with --binary-file"));
  Run(Split(flags + "-mllvm -profile-correlate=binary -O1 -o other"));
  EXPECT_TRUE(
      Fails({"merge", "--binary-file=other", "small"}, "it is from the build"));
  Run(Split(flags + "-o plain"));
  EXPECT_TRUE(Fails({"merge", "--binary-file=plain", "small"},
                    "unable to correlate profile"));
}

}  // namespace
}  // namespace slimprof::test
