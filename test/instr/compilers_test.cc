// Each compiler applies the counts of what a merge writes for it by default.

#include <filesystem>

#include "instr/instr_test.h"
#include "support/rustc.h"

namespace slimprof::test {
namespace {

// `score` has enough branches for a front-end hash that is a digest.
constexpr const char* kScores = R"(
__attribute__((noinline)) int score(int x) {
  int s = 0;
  if (x % 2 == 0 && x > 3) s += 1;
  if (x % 3 == 0 || x < 2) s += 2;
  for (int i = 0; i < x; ++i) s += i > 5 ? 2 : 1;
  return s;
}
int (*volatile scorer)(int) = score;
int main(void) {
  for (int i = 0; i < 37; ++i) scorer(i);
  return 0;
}
)";

struct Compiler {
  std::string release;
  int ir_version;
  int front_end_version;
};

class Compilers : public InstrTest,
                  public testing::WithParamInterface<Compiler> {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM(Clang());
    Write("a.c", kScores);
  }
  static std::string Clang() { return "clang-" + GetParam().release; }

  static void Train(const Words& flags, const std::string& raw = "raw") {
    std::filesystem::remove("raw");
    Run(Words{Clang(), "-O1", "a.c", "-o", "a"} + flags);
    Run({"env", "LLVM_PROFILE_FILE=" + raw, "./a"});
  }
  static void ExpectCalls(const std::string& use_flag, int calls) {
    const ProgramResult result =
        RunProgram({Clang(), "-O1", "-S", "-emit-llvm", "a.c", "-o", "-",
                    use_flag + "=sum"});
    EXPECT_EQ(result.err, "");
    EXPECT_TRUE(Holds(result.out, absl::StrCat("\"function_entry_count\", i64 ",
                                               calls, "}")));
  }
};

TEST_P(Compilers, ApplyTheCountsAfterASecondMergeToo) {
  for (const auto& [kind, version] :
       {std::pair<std::string, int>("-fprofile", GetParam().ir_version),
        {"-fprofile-instr", GetParam().front_end_version}}) {
    SCOPED_TRACE(kind);
    Train({kind + "-generate"});
    EXPECT_EQ(Warnings({"merge", "raw", "-o", "sum"}), "");
    EXPECT_EQ(Warnings({"merge", "sum", "raw", "-o", "sum"}), "");
    EXPECT_EQ(ReadFile("sum").at(8), version);
    ExpectCalls(kind + "-use", 2 * 37);
  }
}

TEST_P(Compilers, TakeTheVersionOfTheProgramsNameWithItsBuildIds) {
  const std::string link = "./llvm-profdata-" + GetParam().release;
  std::filesystem::create_symlink(BuiltProgram("slimprof"), link);
  Train({"-fprofile-generate", "-Wl,--build-id=0x1122334455667788"});
  Run({link, "merge", "raw", "-o", "sum"});
  ExpectCalls("-fprofile-use", 37);
  EXPECT_TRUE(Holds(Out({"show", "--binary-ids", "sum"}), "1122334455667788"));
}

TEST_P(Compilers, TakeTheCountersOfContinuousMode) {
  Train({"-fprofile-generate", "-mllvm", "-runtime-counter-relocation"},
        "%craw");
  EXPECT_TRUE(Holds(Warnings({"merge", "raw", "-o", "sum"}),
                    "raw: it has no value data"));
  ExpectCalls("-fprofile-use", 37);
}

INSTANTIATE_TEST_SUITE_P(Clang, Compilers,
                         testing::Values(Compiler{"16", 7, 7},
                                         Compiler{"19", 12, 12},
                                         Compiler{"22", 12, 13},
                                         Compiler{"23", 14, 14}),
                         [](const auto& test) { return test.param.release; });

using Rustc = InstrTest;

// rustc only warns of a version that it cannot read, and exits with 0.
TEST_F(Rustc, AppliesTheCounts) {
  REQUIRE_RUSTC();
  Write("a.rs",
        "#[inline(never)] fn step(x: u32) { std::hint::black_box(x); }\n"
        "fn main() { for i in 0..std::hint::black_box(37) { step(i); } }\n");
  Run({"rustc", "-O", "-Cprofile-generate", "a.rs"});
  Run({"env", "LLVM_PROFILE_FILE=raw", "./a"});
  Out({"merge", "raw", "-o", "sum"});
  Run({"rustc", "-O", "-Cprofile-use=sum", "--emit=llvm-ir", "a.rs"});
  EXPECT_TRUE(Holds(ReadFile("a.ll"), "\"function_entry_count\", i64 37}"));
}

}  // namespace
}  // namespace slimprof::test
