#ifndef SLIMPROF_TEST_GENERATE_GENERATE_TEST_H_
#define SLIMPROF_TEST_GENERATE_GENERATE_TEST_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"
#include "traces/random_program.h"

namespace slimprof::test {

inline Words Split(const std::string& text) {
  return absl::StrSplit(text, ' ', absl::SkipEmpty());
}

inline constexpr const char* kLines =
    "clang-22 -O2 -g -fdebug-info-for-profiling -Wl,--build-id ";
inline constexpr const char* kProbes =
    "clang-22 -O2 -g -fpseudo-probe-for-profiling ";
inline constexpr const char* kFrames =
    " -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer ";

class GenerateTest : public CliTest {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang-22");
    REQUIRE_PROGRAM("llvm-profgen-22");
    REQUIRE_THAT(std::filesystem::exists(BuiltProgram("recorder.so")),
                 "an x86-64 processor");
  }

  static std::string Run(const Words& words) {
    const ProgramResult result = RunProgram(words);
    EXPECT_EQ(result.status, 0) << words[0] << ": " << result.err;
    return result.out;
  }
  // Makes "app" of "app.c".
  void Build(const std::string& command, uint64_t seed = 1,
             size_t functions = 24) {
    Write("app.c", bench::RandomProgram(seed, functions));
    Run(Split(command + " app.c -o app"));
  }
  // Makes "script" and "data", which hold the same true branches.
  static void Record(bool stacks = false, int samples = 600,
                     const std::string& program = "./app") {
    Run({"timeout", "30", "env", "TRACE_SCRIPT=script", "TRACE_DATA=data",
         absl::StrCat("TRACE_SAMPLES=", samples),
         absl::StrCat("TRACE_STACKS=", stacks),
         "LD_PRELOAD=" + BuiltProgram("recorder.so"), program});
  }

  // The text that the traces give, of "app".
  static std::string Ours(const Words& traces) {
    return Out(Words{"generate", "--text", "app"} + traces);
  }
  // One command line serves for both.
  static void ExpectLlvms(const std::string& flags = "",
                          const std::string& input = "--perfscript=script") {
    const Words words =
        Split("--binary=app --format=text --output=- " + input + " " + flags);
    const std::string expected = Run(Words{"llvm-profgen-22"} + words);
    EXPECT_GT(expected.size(), 20) << flags;
    EXPECT_TRUE(SameBytes(Out(Words{"generate"} + words), expected)) << flags;
  }
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_GENERATE_GENERATE_TEST_H_
