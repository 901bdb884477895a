// What `extract` does for a build: it changes few files, and no object.

#include <sys/stat.h>

#include <set>
#include <string>
#include <tuple>

#include "absl/strings/str_split.h"
#include "cli/cli_test.h"
#include "support/cpp_source.h"

namespace slimprof::test {
namespace {

class Extract : public CliTest {
 protected:
  static auto Stamp(const std::string& path) {
    struct stat info = {};
    EXPECT_EQ(stat(path.c_str(), &info), 0);
    return std::tuple(info.st_ino, info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
  }
  static std::string Symbols(const std::string& profile) {
    const std::string text =
        Out({"show", "--all-functions=false", "--show-prof-sym-list", profile});
    return text.substr(text.find('\n') + 1);
  }
};

TEST_F(Extract, LeavesAnUnchangedOutputUntouched) {
  Write("list", "f\n");
  for (const std::string part : {"part", "part.gz", "part.zst"}) {
    const Words words = {"extract", "whole", "--functions-from=list", "-o",
                         part};
    Write("whole", "f:10:1\n 1: 10\n");
    Out(words);
    const auto first = Stamp(part);
    Out(words);
    EXPECT_EQ(Stamp(part), first);
    Write("whole", "f:11:1\n 1: 10\n");
    Out(words);
    EXPECT_EQ(Text({part}), "f:11:1\n 1: 10\n");
  }
}

TEST_F(Extract, ARefreshOfOtherModulesNeedNotChangeIt) {
  Out({"merge", Write("text", "f:10:1\n 1: 10\ng:1200:1\n 1: 1200\n"), "-o",
       "old", "--prof-sym-list", Write("symbols", "f\ng\nh\nidle\n")});
  Out({"merge", Write("text", "f:10:1\n 1: 10\nh:1000:1\n 1: 1000\n"), "-o",
       "new", "--prof-sym-list=symbols"});
  const Words words = {"extract", "--functions-from",
                       Write("list", "f\nidle\n")};
  const Words cut = words + Words{"--cut-symbol-list"};
  const Words pinned = cut + Words{"--summary-from=old", "--strict"};
  EXPECT_NE(Out(cut + Words{"new"}), Out(cut + Words{"old"}));
  EXPECT_EQ(Out(pinned + Words{"new"}), Out(cut + Words{"old"}));
  EXPECT_EQ(Symbols(Write("part", Out(cut + Words{"new"}))), "f\nidle\n");
  EXPECT_EQ(Symbols(Write("part", Out(words + Words{"new"}))), "f\ng\nidle\n");

  Out({"merge", "--scale=3", "new", "-o", "new"});
  EXPECT_TRUE(Fails(pinned + Words{"new"},
                    "old: its hot threshold is 1200, and the profile's 3000"));
  EXPECT_TRUE(
      Fails(pinned + Words{"new", "-o", "old"}, "would replace its input"));
}

class ExtractForClang : public Extract {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    REQUIRE_PROGRAM("llvm-nm-22");
  }

  static void Run(const std::string& line) {
    const ProgramResult result =
        RunProgram(absl::StrSplit(line, ' ', absl::SkipEmpty()));
    EXPECT_EQ(result.status, 0) << line << ": " << result.err;
  }
  static std::string Compile(const std::string& profile,
                             const std::string& more) {
    Run("clang++-22 -O2 -gline-tables-only -fdebug-info-for-profiling "
        "-ffunction-sections -c -o out -fprofile-sample-use=" +
        profile + " " + more);
    return ReadFile("out");
  }
  // Writes MODULE.cc and MODULE.list.
  void AddModule(const std::string& module, const std::string& source) {
    Run("clang++-22 -O2 -Xclang -disable-llvm-passes -emit-llvm -c -o "
        "list.bc " +
        Write(module + ".cc", source));
    Write(module + ".list", RunProgram({"llvm-nm-22", "list.bc"}).out);
  }
  static std::string Part(const Words& lists) {
    Words words = {"extract", "whole", "--cut-symbol-list", "-o", "part"};
    for (const std::string& list : lists)
      words.push_back("--functions-from=" + list);
    Out(words);
    return "part";
  }
};

// With a symbol list, clang also inlines the call sites that are only warm.
TEST_F(ExtractForClang, KeepsASymbolListEvenIfNoNameIsLeft) {
  AddModule("m", kSource);
  Write("text", std::string(kNestedProfile) + "hottest:1:1\n 1: 4000000000\n");
  Out({"merge", "text", "--prof-sym-list", Write("symbols", "hottest\n"), "-o",
       "whole"});
  const std::string expected = Compile("whole", "m.cc");
  EXPECT_TRUE(SameBytes(Compile(Part({"m.list"}), "m.cc"), expected));
  Out({"merge", "part", "--drop-profile-symbol-list", "-o", "part"});
  EXPECT_NE(Compile("part", "m.cc"), expected);
}

TEST_F(ExtractForClang, EveryOtherCutKeepsASymbolListToo) {
  AddModule("m", kSource);
  Write("text", std::string(kNestedProfile) +
                    "hottest:4000000000:1\n 1: 4000000000\nfaint:1:1\n 1: 1\n");
  Out({"merge", "text", "--prof-sym-list", Write("symbols", "faint\n"), "-o",
       "whole"});
  const std::string limit =
      "--output-size-limit=" + std::to_string(ReadFile("whole").size() - 1);
  Write("other", "idle\n");
  for (const Words& cut :
       {Words{"trim", "--remove=faint"}, Words{"trim", limit},
        Words{"merge", limit}, Words{"merge", "--no-function=faint"}}) {
    SCOPED_TRACE(cut.back());
    Out(cut + Words{"whole", "-o", "part"});
    EXPECT_EQ(Symbols("part"), "<none>\n");
    // A name that the module lacks makes a list, and says nothing else.
    Out({"merge", "part", "--drop-profile-symbol-list", "--prof-sym-list=other",
         "-o", "listed"});
    EXPECT_TRUE(SameBytes(Compile("part", "m.cc"), Compile("listed", "m.cc")));
  }
  Out({"merge", "whole", "--no-function=faint", "--drop-profile-symbol-list",
       "-o", "bare"});
  EXPECT_EQ(Symbols("bare"), "");
  EXPECT_NE(Compile("bare", "m.cc"), Compile("part", "m.cc"));
}

TEST_F(ExtractForClang, RemappingNeedsTheOldNames) {
  AddModule("m", kSource);
  Out({"merge", Write("text", kNestedProfile), "-o", "whole", "-r",
       Write("renames", "_Z5totalPN3geo3BoxEi _Z5totalPN3old3BoxEi\n")});
  const std::string flags =
      "m.cc -fprofile-remapping-file=" + Write("map", "name 3geo 3old\n");
  const std::string expected = Compile("whole", flags);
  EXPECT_NE(Compile(Part({"m.list"}), flags), expected);
  Write("old.list", "_Z5totalPN3old3BoxEi\n");
  EXPECT_TRUE(
      SameBytes(Compile(Part({"m.list", "old.list"}), flags), expected));
}

TEST_F(ExtractForClang, OnlyTheBackendOfThinLtoNeedsTheImportedFunctions) {
  REQUIRE_PROGRAM("ld.lld-22");
  AddModule("a", R"(int middle(int); int left(int); int right(int);
int leaf(int x) {
  if (x > 5)
    return left(x) * 3;
  return right(x) * 7;
}
int top(int x) { return middle(x) + 1; }
)");
  AddModule("b", "int inner(int); int middle(int x) { return inner(x) + 2; }");
  AddModule("c", "int leaf(int); int inner(int x) { return leaf(x) + 3; }");
  // Only `inner` has the samples of `leaf`, and nothing in the profile leads
  // there.
  Write("whole",
        "_Z3topi:9000:9000\n 0: 9000\n_Z6middlei:9000:9000\n 0: 9000\n"
        "_Z5inneri:27001:9000\n 0: 9000\n 0: _Z4leafi:18001\n  1: 9000\n  2: "
        "1\n  3: 9000\n");
  for (const std::string module : {"a", "b", "c"}) {
    const std::string flags = "-flto=thin " + module + ".cc";
    const std::string bitcode = Compile("whole", flags);
    Write(module + ".o", bitcode);
    EXPECT_TRUE(SameBytes(Compile(Part({module + ".list"}), flags), bitcode));
  }
  Run("ld.lld-22 -shared -Bsymbolic --thinlto-index-only a.o b.o c.o");
  const std::string backend = "-fthinlto-index=a.o.thinlto.bc -x ir a.o";
  const std::string expected = Compile("whole", backend);
  EXPECT_TRUE(SameBytes(Compile(Part({"a.list", "b.list", "c.list"}), backend),
                        expected));
  EXPECT_NE(Compile(Part({"a.list"}), backend), expected);
}

TEST_F(ExtractForClang, HasTheFlagsThatClangSeesInTheWhole) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  AddModule("m", R"(void yes(), no();
extern "C" void stir(int n) {
  if (n)
    yes();
  else
    no();
})");
  // Line 2 is hot only if the flow-sensitive bits are masked off and added up.
  Write("text", "stir:16000:8000\n 1: 8000\n 2: 50\n 2.8192: 6950\n 4: 1000\n");
  const std::string flagged = LlvmMerge({"text", "--profile-isfs"});
  std::set<std::string> objects;
  for (const std::string& whole :
       {ReadFile("text"), LlvmMerge({"text", "--binary"}), LlvmMerge({"text"}),
        flagged}) {
    const std::string expected = Compile(Write("whole", whole), "m.cc");
    EXPECT_TRUE(SameBytes(Compile(Part({"m.list"}), "m.cc"), expected));
    objects.insert(expected);
  }
  EXPECT_EQ(objects.size(), 2U);
  Out({"extract", "text", "--profile-isfs", "--functions-from=m.list", "-o",
       "part"});
  EXPECT_TRUE(SameBytes(Compile("part", "m.cc"), Compile("whole", "m.cc")));
}

// Clang orders a module's functions by the calls in what it has loaded, which
// is all of a text or raw binary, but only the module's part of an extended
// one.
TEST_F(ExtractForClang,
       ACycleThroughOtherModulesGivesTheObjectOfExtendedBinary) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  AddModule("m", R"(extern "C" { void away(), yes(), no(); int state;
__attribute__((noinline)) void inner() {
  if (state)
    yes();
  else
    no();
  away();
}
void outer() {
  inner();
  ++state;
}})");
  Write("text",
        "outer:5000:10\n 2: 10\n 1: inner:4000\n  1: 1000\n  2: 1\n  4: 999\n  "
        "5: 1000\n"
        "inner:300:100\n 1: 100\n 2: 99\n 4: 1\n 5: 100 away:100000\n"
        "away:200000:100000\n 1: 100000 back:100000\n"
        "back:200000:100000\n 1: 100000 outer:100000\n");
  const std::string extended = LlvmMerge({"text", "--extbinary"});
  const std::string expected = Compile(Write("whole", extended), "m.cc");
  EXPECT_NE(Compile("text", "m.cc"), expected);
  for (const std::string& whole :
       {ReadFile("text"), LlvmMerge({"text", "--binary"}), extended}) {
    Write("whole", whole);
    EXPECT_TRUE(SameBytes(Compile(Part({"m.list"}), "m.cc"), expected));
  }
}

}  // namespace
}  // namespace slimprof::test
