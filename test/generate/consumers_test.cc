// The compilers use what is generated.

#include "absl/strings/str_cat.h"
#include "generate/generate_test.h"

namespace slimprof::test {
namespace {

using Compilers = GenerateTest;

// Only a profile tells that `busy` is worth inlining, and only at its first
// call.
constexpr const char* kProgram = R"(volatile unsigned sink;
unsigned busy(unsigned x) {
#define STEP(n) if (x % n == 0) sink += x / n;
  STEP(3) STEP(5) STEP(7) STEP(11) STEP(13) STEP(17) STEP(19) STEP(23) STEP(29) STEP(31)
  return x;
}
__attribute__((noinline)) void often(void) { ++sink; }
__attribute__((noinline)) void seldom(void) { --sink; }
__attribute__((noinline)) void choose(unsigned x) {
  if (x % 64 != 0)
    often();
  else
    seldom();
  ++sink;
}
int main(void) {
  for (unsigned x = 1; x != 0; ++x) {
    sink += busy(x);
    if (sink == 1) sink += busy(sink);
    choose(x);
  }
}
)";

TEST_F(Compilers, ClangFollowsThePreInliner) {
  Write("app.c", kProgram);
  const std::string build = std::string(kProbes) + kFrames + "app.c ";
  Run(Split(build + "-o app"));
  Record(/*stacks=*/true);
  Out(Split("generate app data -o ours"));
  Run(Split("llvm-profgen-22 --binary=app --perfscript=script -o theirs"));
  const auto compile = [&](const std::string& profile) {
    return RunProgram(Split(
        build + "-c -o - -Rpass=sample-profile-inline -fprofile-sample-use=" +
        profile));
  };
  const ProgramResult result = compile("ours");
  // Clang orders the probes of an object differently from run to run.
  const auto without_probes = [this](const std::string& object) {
    return Run({"llvm-objcopy-22", "-R", ".pseudo_probe", "-R",
                ".rela.pseudo_probe", Write("a.o", object), "-"});
  };
  EXPECT_TRUE(SameBytes(without_probes(result.out),
                        without_probes(compile("theirs").out)));
  EXPECT_TRUE(Holds(result.err,
                    "'busy' inlined into 'main' to match profiling context "
                    "with (cost=always): preinliner"));
  Out(
      Split("generate app data --sample-profile-inline-limit-max=1 "
            "--sample-profile-inline-limit-min=1 -o none"));
  EXPECT_EQ(compile("none").err, "");
}

// If the first lines of main have the count 0, clang infers that `argc` was not
// 1, and that the loop is dead.
TEST_F(Compilers, ClangKeepsALoopHotWhoseEntryHasNoSample) {
  Write("app.c", R"(volatile unsigned sink;
unsigned table[256];
__attribute__((noinline)) unsigned* find(void) { return sink ? 0 : table; }
int main(int argc, char** argv) {
  unsigned* numbers = argc == 1
                          ? find()
                          : 0;
  if (!numbers) return 1;
  while (!sink)
    for (int i = 0, n = 201 + argc; i < n; ++i) numbers[i] += i;
  return sink;
}
)");
  for (const std::string flags : {kLines, kProbes}) {
    SCOPED_TRACE(flags);
    const std::string build = flags + "app.c ";
    Run(Split(build + "-o app"));
    Record(/*stacks=*/false, 100);
    // The later half of the samples has only the loop.
    const std::string script = ReadFile("script");
    Write("script", script.substr(0, script.find("\n ")) +
                        script.substr(script.find("\n ", script.size() / 2)));
    Out(Split("generate app script -o ours"));
    Run(Split("llvm-profgen-22 --binary=app --perfscript=script -o theirs"));
    const auto remarks = [&build](const std::string& profile) {
      return RunProgram(
                 Split(absl::StrCat(
                     build,
                     "-o again -Rpass=loop-vectorize -fprofile-sample-use=",
                     profile)))
          .err;
    };
    // Both the line and the probe of the call have the number 2.
    EXPECT_TRUE(Holds(Text({"ours"}), "\n 2: 1\n"));
    EXPECT_TRUE(Holds(remarks("ours"), "vectorized loop"));
    EXPECT_EQ(remarks("theirs"), "");
  }
}

TEST_F(Compilers, GccTakesItsCountsFromTheProfile) {
  REQUIRE_PROGRAM("gcc-12");
  Write("app.c", kProgram);
  Run(Split("gcc-12 -O2 -g app.c -o app"));
  Record();
  Out(Split("generate --gcc app data -o app.gcov"));
  Run(
      Split("gcc-12 -O2 -g -c app.c -fauto-profile=app.gcov "
            "-fdump-tree-optimized=dump"));
  const std::string dump = ReadFile("dump");
  const auto count_of_block_with = [&dump](const char* call) {
    constexpr std::string_view kCount = "[count: ";
    return std::stod(
        dump.substr(dump.rfind(kCount, dump.find(call)) + kCount.size(), 20));
  };
  EXPECT_NEAR(
      count_of_block_with("  often ();") / count_of_block_with("  seldom ();"),
      63, 20);
}

}  // namespace
}  // namespace slimprof::test
