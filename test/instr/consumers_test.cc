// The tools that use a merged profile cannot tell ours from llvm-profdata's.

#include "instr/instr_test.h"

namespace slimprof::test {
namespace {

constexpr const char* kProgram = R"(
#include <stdlib.h>
#include <string.h>
static int odd(int x) { return 3 * x + 1; }
static int even(int x) { return x / 2; }
int (*volatile steps[])(int) = {even, odd};
char from[64], to[64];
int unused(int x) { return x > 3 && x < 9 ? x : 0; }
int main(int argc, char** argv) {
  int count = 0;
  for (int start = 1; start < atoi(argv[1]); ++start) {
    for (int x = start; x != 1; x = steps[x & 1](x)) {
      if (x % 7 == 0 && argc > 1) memcpy(to, from, x % 3 * 8);
      ++count;
    }
  }
  return count < 0;
}
)";

// The parameter is a version of LLVM.
class Consumers : public InstrTest,
                  public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM(Tool("clang"));
    REQUIRE_PROGRAM(Tool("llvm-profdata"));
    Write("a.c", kProgram);
  }
  static std::string Tool(const std::string& name) {
    return name + "-" + GetParam();
  }

  // Leaves the sums of three runs in "ours" and "theirs".
  static void Train(const Words& flags, const Words& merge_flags = {}) {
    Run(Words{Tool("clang"), "-O2", "a.c", "-o", "a"} + flags);
    Words runs = merge_flags;
    for (const std::string size : {"10", "300", "2000"}) {
      runs.push_back(size + ".profraw");
      Run({"env", "LLVM_PROFILE_FILE=" + runs.back(), "./a", size});
    }
    EXPECT_EQ(Warnings(Words{"merge", "-o", "ours"} + runs), "");
    Run(Words{Tool("llvm-profdata"), "merge", "-o", "theirs"} + runs);
  }
  static std::string Object(const Words& flags) {
    return Run(Words{Tool("clang"), "-O2", "-Werror", "-c", "a.c", "-o", "-"} +
               flags);
  }
};

TEST_P(Consumers, LlvmCovReportsTheSame) {
  Words flags = {"-fprofile-instr-generate", "-fcoverage-mapping"};
  if (GetParam() == "22") flags.emplace_back("-fcoverage-mcdc");
  Train(flags, {"-sparse"});
  const std::string report =
      Run({Tool("llvm-cov"), "export", "a", "-instr-profile=ours"});
  EXPECT_EQ(report,
            Run({Tool("llvm-cov"), "export", "a", "-instr-profile=theirs"}));
  EXPECT_TRUE(Holds(report, R"("functions":{"count":4,"covered":3)"));
}

TEST_P(Consumers, ClangMakesTheSameObject) {
  for (const std::string kind : {"-fprofile", "-fprofile-instr"}) {
    Train({kind + "-generate"});
    const std::string object = Object({kind + "-use=ours"});
    EXPECT_TRUE(SameBytes(object, Object({kind + "-use=theirs"})));
    EXPECT_NE(object, Object({}));
  }
}

INSTANTIATE_TEST_SUITE_P(Llvm, Consumers, testing::Values("22", "16"));

}  // namespace
}  // namespace slimprof::test
