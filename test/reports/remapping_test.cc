// check --write-remapping. The new names are the compilers' own, and a compiler
// judges whether a renamed profile applies.

#include "absl/strings/str_split.h"
#include "reports/with_binary.h"
#include "support/rustc.h"

namespace slimprof::test {
namespace {

constexpr const char* kCrate = R"(use std::hint::black_box;
#[inline(always)]
fn run<T>(value: T) {
    black_box(value);
}
#[inline(never)]
fn churn(n: u64) {
    run(n as u8);
    run(n);
}
fn main() {
    churn(black_box(7));
}
)";

class Remapping : public WithBinary {
 protected:
  static void Run(const std::string& script) {
    const ProgramResult result = Shell(script);
    ASSERT_EQ(result.status, 0) << result.err;
  }
  // Renames `profile` into the file "renamed", and returns what check has said.
  static std::string Rename(const char* profile) {
    const std::string said = Warnings({"check", "--binary=app", "--min-match=0",
                                       "--write-remapping=map", profile});
    Out({"merge", "-r", "map", profile, "-o", "renamed"});
    return said;
  }
  static Words Symbols(const char* program, const char* pattern) {
    return absl::StrSplit(
        Shell(absl::StrCat("nm -j ", program, " | grep ", pattern)).out, '\n',
        absl::SkipEmpty());
  }
};

TEST_F(Remapping, UniqueSuffixesFollowTheirPath) {
  // Each source has a Helper of its own.
  Write("two.cc",
        "extern volatile int sink;\n#define KEPT __attribute__((noinline))\n"
        "static KEPT void Helper(long x) { sink = x; }\n"
        "static KEPT void Own() { sink = 0; }\n"
        "void Two() { Helper(sink); Own(); }\n");
  const std::string flags = "-g -funique-internal-linkage-names ";
  Build(flags + "two.cc");
  const std::string own = Symbols("app", "Own").at(0);
  const std::string helper = "_ZL6Helperl" + own.substr(own.find('.'));
  Write("in", absl::StrCat(own, ":1:1\n 0: 1\n", helper, ":9:1\n 0: 9\n"));
  Run("mkdir sub && mv two.cc sub");
  Write("three.cc",
        Edited("Two", "Three",
               Edited("Own", "Mine", ReadFile("sub/two.cc").c_str()).c_str()));
  Build(flags + "sub/two.cc three.cc");
  EXPECT_TRUE(Holds(Rename("in"), "hash of the source's path"));
  const std::string now = Symbols("app", "Own").at(0);
  ASSERT_NE(now, own);
  EXPECT_EQ(ReadFile("map"),
            absl::StrCat(own, " ", now, "\n", helper, " _ZL6Helperl",
                         now.substr(now.find('.')), "\n"));
  EXPECT_TRUE(
      Holds(Shell("clang++-22 -O1 " + flags +
                  "-fprofile-sample-use=renamed -S -emit-llvm sub/two.cc -o -")
                .out,
            "\"function_entry_count\", i64 9}"));

  // Without its neighbour, nothing tells which Helper it was.
  Write("lone", helper + ":9:1\n 0: 9\n");
  EXPECT_TRUE(Holds(Rename("lone"), "it leaves out 1 that cannot be told"));
  EXPECT_EQ(ReadFile("map"), "");
}

TEST_F(Remapping, CoversInlineesTargetsAndClonesButNoOverloads) {
  Build("-g");
  Write("in",
        "_Z4Worki.llvm.7:30:1\n 8: 10 _ZL6Helperl.__uniq.1:10\n"
        " 4: _ZL6Squarei.__uniq.1:20\n  1: 20\n"
        "_Z4Workl:1:1\n 1: 1\nmain.init:1:1\n 1: 1\n");
  Rename("in");
  EXPECT_EQ(ReadFile("map"),
            "_Z4Worki.llvm.7 _Z4Worki\n_ZL6Helperl.__uniq.1 _ZL6Helperl\n"
            "_ZL6Squarei.__uniq.1 _ZL6Squarei\n");
  EXPECT_EQ(Check("renamed")["binary"]["match"], 30.0 / 32);
}

TEST_F(Remapping, LocalFunctionsFollowTheirPath) {
  Write("old.cc", kSource);
  Write("new one.cc", kSource);
  Run("clang++-22 -O1 -fprofile-instr-generate old.cc -o old && "
      "clang++-22 -O1 -fprofile-instr-generate 'new one.cc' -o app && "
      "LLVM_PROFILE_FILE=raw ./old && LLVM_PROFILE_FILE=fresh ./app");
  EXPECT_TRUE(
      Holds(Rename("raw"),
            "\"old.cc:_ZL6Helperl\" is now \"new one.cc:_ZL6Helperl\""));
  EXPECT_EQ(Text({"renamed"}), Text({"fresh"}));
}

TEST_F(Remapping, CountersFollowACratesHash) {
  REQUIRE_RUSTC();
  Write("demo.rs", kCrate);
  const std::string rustc = "rustc -O -Csymbol-mangling-version=v0 demo.rs ";
  Run(rustc + "-Cprofile-generate=. -Cmetadata=old -o old && " + rustc +
      "-Cprofile-generate=. -Cmetadata=new -o app && "
      "LLVM_PROFILE_FILE=raw ./old && LLVM_PROFILE_FILE=fresh ./app");
  const std::string said = Rename("raw");
  EXPECT_TRUE(Holds(said, "a Rust crate's hash changes"));
  EXPECT_FALSE(Holds(said, "clang"));
  EXPECT_EQ(Text({"renamed"}), Text({"fresh"}));
}

TEST_F(Remapping, InstancesOfAGenericAreToldApartByTheirCalls) {
  // Rust's older mangling, which not every rustc offers, names them alike.
  Build("-g", R"(volatile int sink;
#define RUN(hash) inline __attribute__((always_inline)) void Run##hash() \
  asm("_ZN4demo3run17h" #hash "0123456789abcdeE");
RUN(a) RUN(b)
void Churn() asm("_ZN4demo5churn17hc0123456789abcdeE");
inline void Runa() {
  sink = 1;
}
inline void Runb() {
  sink = 2;
}
__attribute__((noinline)) void Churn() {
  Runb();
  Runa();
}
int main() { Churn(); }
)");
  const std::string churn = "_ZN4demo5churn17h00123456789abcdeE";
  const std::string narrow = "_ZN4demo3run17h10123456789abcdeE";
  const std::string wide = "_ZN4demo3run17h20123456789abcdeE";
  Write("in", absl::StrCat(churn, ":30:1\n 1: ", narrow,
                           ":10\n  1: 10\n 2: ", wide, ":20\n  1: 20\n"));
  EXPECT_EQ(Check()["binary"]["found"], 0);
  EXPECT_TRUE(Holds(Rename("in"), "a Rust crate's hash changes"));
  EXPECT_EQ(ReadFile("map"),
            absl::StrCat(narrow, " _ZN4demo3run17hb0123456789abcdeE\n", wide,
                         " _ZN4demo3run17ha0123456789abcdeE\n", churn,
                         " _ZN4demo5churn17hc0123456789abcdeE\n"));
  EXPECT_EQ(Check("renamed")["binary"]["match"], 1);
}

TEST_F(Remapping, IsWrittenThoughTheCheckFailsAndReplacesNoInput) {
  Build("-g");
  Write("in", "main.llvm.1:5:1\n 1: 5\n");
  EXPECT_EQ(
      Slimprof({"check", "--binary=app", "--write-remapping=map", "in"}).status,
      1);
  EXPECT_EQ(ReadFile("map"), "main.llvm.1 main\n");
  Run("cp app app.debug");
  for (const char* file : {"in", "app", "app.debug"})
    EXPECT_TRUE(
        Fails({"check", "--binary=app", "--write-remapping", file, "in"},
              "would replace"));
  Write("flags", "--binary=app\n");
  EXPECT_TRUE(Fails({"check", "@flags", "--write-remapping=flags", "in"},
                    "would replace"));
  EXPECT_TRUE(Fails({"check", "--binary=app", "--write-remapping=-", "in"},
                    "different files"));
  EXPECT_TRUE(
      Fails({"check", "--write-remapping=map", "in"}, "needs --binary"));
}

}  // namespace
}  // namespace slimprof::test
