// The whole loop in short: perf records a program, and its compiler lays it out
// as the profile says.

#include <string>

#include "generate/generate_test.h"
#include "support/perf.h"
#include "support/rustc.h"

namespace slimprof::test {
namespace {

// With an argument, 15 of 16 calls multiply. Without one, as many flip bits.
// Both programs run for 0.3 seconds of CPU time.
constexpr const char* kTwoWaysInC = R"(#include <time.h>
volatile unsigned sink;
#define FOUR(step) step; step; step; step
__attribute__((noinline)) void choose(int multiply) {
  if (multiply) {
    FOUR(FOUR(sink = sink * 11111));
  } else {
    FOUR(FOUR(sink = sink ^ 22222));
  }
  ++sink;
}
int main(int argc, char** argv) {
  while (clock() < 300000)
    for (int i = 0; i < 100000; ++i)
      choose((i % 16 == 0) == (argc == 1));
}
)";

constexpr const char* kTwoWaysInRust = R"(extern "C" { fn clock() -> i64; }
macro_rules! four { ($step:expr) => {{ $step; $step; $step; $step }} }
#[inline(never)]
unsafe fn choose(multiply: bool, sink: *mut u32) {
    if multiply {
        four!(four!(sink.write_volatile(sink.read_volatile() * 11111)));
    } else {
        four!(four!(sink.write_volatile(sink.read_volatile() ^ 22222)));
    }
    sink.write_volatile(sink.read_volatile() + 1);
}
fn main() {
    let (alone, mut sink) = (std::env::args().count() == 1, 0);
    while unsafe { clock() } < 300000 {
        for i in 0..100000 {
            unsafe { choose((i % 16 == 0) == alone, &mut sink) };
        }
    }
}
)";

class WholeLoop : public CliTest {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("perf");
    REQUIRE_RECORDING();
  }

  static void Run(const std::string& command) {
    const ProgramResult result = RunProgram(Split(command));
    ASSERT_EQ(result.status, 0) << command << ": " << result.err;
  }
  // `again` are the flags that make "app.s" with the profile "app.prof".
  static void ExpectTheHotWayFirst(const std::string& build,
                                   const std::string& again) {
    Run(build + " -o app");
    for (const bool multiplies : {false, true}) {
      Run(
          absl::StrCat("perf record -N --no-bpf-event -e cpu-clock -c 50000 "
                       "-o trace ./app",
                       multiplies ? " multiply" : ""));
      Out(Split("generate app trace -o app.prof"));
      Run(absl::StrCat(build, " ", again, " -o app.s"));
      const std::string code = ReadFile("app.s");
      ASSERT_TRUE(Holds(code, "11111"));
      ASSERT_TRUE(Holds(code, "22222"));
      EXPECT_EQ(code.find("11111") < code.find("22222"), multiplies)
          << Text({"app.prof"});
    }
  }
};

TEST_F(WholeLoop, ClangWithProbes) {
  REQUIRE_PROGRAM("clang-22");
  ExpectTheHotWayFirst(kProbes + Write("app.c", kTwoWaysInC),
                       "-S -fprofile-sample-use=app.prof");
}

TEST_F(WholeLoop, ClangWithLines) {
  REQUIRE_PROGRAM("clang-22");
  ExpectTheHotWayFirst(kLines + Write("app.c", kTwoWaysInC),
                       "-S -fprofile-sample-use=app.prof");
}

TEST_F(WholeLoop, Gcc) {
  REQUIRE_PROGRAM("gcc-12");
  ExpectTheHotWayFirst("gcc-12 -O2 -g " + Write("app.c", kTwoWaysInC),
                       "-S -fauto-profile=app.prof");
}

TEST_F(WholeLoop, Rustc) {
  REQUIRE_RUSTC();
  ExpectTheHotWayFirst(
      "env RUSTC_BOOTSTRAP=1 rustc -O -Ccodegen-units=1 -Cdebuginfo=1 "
      "-Zdebug-info-for-profiling " +
          Write("app.rs", kTwoWaysInRust),
      "--emit=asm -Zprofile-sample-use=app.prof "
      "-Cllvm-args=-sample-profile-use-profi");
}

}  // namespace
}  // namespace slimprof::test
