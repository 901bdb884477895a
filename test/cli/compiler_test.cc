// Clang is the judge: equal profiles give equal object files.

#include "cli/cli_test.h"
#include "support/cpp_source.h"

namespace slimprof::test {
namespace {

class Compiler : public CliTest,
                 public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    REQUIRE_PROGRAM("llvm-profdata-22");
    Write("source.cc", kSource);
    Write("in.txt", GetParam());
    Write("symbols",
          "_Z17seen_only_inlinedi\n_Z10never_seeni\n_Z5totalPN3geo3BoxEi\n");
  }

  static std::string Compile(const Words& flags) {
    const ProgramResult clang = RunProgram(
        Words{"clang++-22", "-c", "source.cc", "-o", "source.o"} + flags);
    EXPECT_EQ(clang.status, 0) << clang.err;
    return ReadFile("source.o");
  }
  static std::string CompileWith(const std::string& profile,
                                 const Words& flags = {}) {
    return Compile(Words{"-O2", "-gline-tables-only",
                         "-fdebug-info-for-profiling", "-ffunction-sections",
                         "-fprofile-sample-use=" + profile} +
                   flags);
  }
};

TEST_P(Compiler, MakesTheSameObjectFromOurMerge) {
  const Words inputs = {"in.txt", "--weighted-input=3,in.txt",
                        "--prof-sym-list=symbols"};
  Out(Words{"merge", "-o", "ours"} + inputs);
  const std::string object = CompileWith("ours");
  EXPECT_TRUE(
      SameBytes(object, CompileWith(Write("llvms", LlvmMerge(inputs)))));
  EXPECT_NE(object, CompileWith(Write("unrelated", kPlain)));
}

TEST_P(Compiler, MakesTheSameObjectFromAnExtract) {
  Compile({"-O0"});
  Write("functions",
        RunProgram({"nm", "--format=just-symbols", "source.o"}).out);
  for (const Words& flags : {Words{},
                             {"--prof-sym-list=symbols"},
                             {"--prof-sym-list=symbols", "--use-md5"},
                             {"--gen-partial-profile"}}) {
    Out(Words{"merge", "in.txt", "-o", "whole"} + flags);
    Out({"extract", "--functions-from=functions", "whole", "-o", "part"});
    EXPECT_LT(Text({"part"}).size(), Text({"whole"}).size());
    for (const Words& options : {Words{}, {"-fprofile-sample-accurate"}}) {
      EXPECT_TRUE(SameBytes(CompileWith("part", options),
                            CompileWith("whole", options)));
    }
  }
}

// Text loses the summary and the other names, so the test above can fail.
TEST_P(Compiler, MakesAnotherObjectFromAFilteredProfile) {
  Out({"merge", "in.txt", "--prof-sym-list=symbols", "-o", "whole"});
  Write("filtered", Text({"whole", "--function=total|outside"}));
  Out({"merge", "filtered", "--prof-sym-list=symbols", "-o", "part"});
  EXPECT_NE(CompileWith("part"), CompileWith("whole"));
}

INSTANTIATE_TEST_SUITE_P(Kinds, Compiler,
                         testing::Values(kNestedProfile, kContextProfile));

}  // namespace
}  // namespace slimprof::test
