// `extract` with object files, which only a build with the generator reads.

#include <string>

#include "generate/generate_test.h"
#include "support/cpp_source.h"

namespace slimprof::test {
namespace {

constexpr const char* kModule = R"(int called(int);
inline int in(int x) { return called(x) * called(x + 1); }
inline int folded(int x) { return x; }
int defined(int x) { return in(folded(x)) + 1; }
)";

class ExtractFromObject : public GenerateTest {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    Write("m.cc", kModule);
    // No function mentions another, so only the object leads to each.
    Write("whole",
          "_Z7definedi:5:0\n_Z6calledi:4:0\n_Z2ini:3:0\n_Z6foldedi:2:0\n"
          "_Z5otherv:1:0\nin:1:0\n");
  }

  static ProgramResult Extract(const Words& more = {}) {
    return Slimprof(
        Words{"extract", "whole", "--functions-from=m.o", "-o", "part"} + more);
  }
  static ProgramResult ExtractAfter(const std::string& compile) {
    Run(Split(compile + " -O2 -c m.cc"));
    return Extract();
  }
  static constexpr const char* kInSymbols = "_Z7definedi:5:0\n_Z6calledi:4:0\n";
  static std::string WithInlined() {
    return std::string(kInSymbols) + "_Z2ini:3:0\n";
  }
};

TEST_F(ExtractFromObject, FindsDefinedCalledAndInlinedFunctions) {
  REQUIRE_PROGRAM("g++");
  for (const char* compile :
       {"clang++-22 -gdwarf-4", "clang++-22 -gdwarf-5 -gz=zlib",
        "clang++-22 -g -gz=zstd",
        "clang++-22 -gline-tables-only -fdebug-info-for-profiling",
        "clang++-22 -gdwarf-4 -gsplit-dwarf",
        "clang++-22 -gdwarf-5 -gsplit-dwarf",
        "clang++-22 -g --target=aarch64-linux-gnu",
        "clang++-22 -g --target=i386-linux-gnu", "g++ -gdwarf-4",
        "g++ -gdwarf-5 -ffunction-sections", "g++ -g1",
        "g++ -gdwarf-4 -gsplit-dwarf", "g++ -gdwarf-5 -gsplit-dwarf"}) {
    EXPECT_FALSE(Holds(ExtractAfter(compile).err, "warning")) << compile;
    EXPECT_TRUE(Text({"part"}).starts_with(WithInlined())) << compile;
    EXPECT_FALSE(Holds(Text({"part"}), "other")) << compile;
  }
  EXPECT_FALSE(
      Holds(ExtractAfter("clang++-22 -g -gsplit-dwarf=single").err, "warning"));
  EXPECT_TRUE(Text({"part"}).starts_with(WithInlined()));
}

TEST_F(ExtractFromObject, OnlyProbesNameAFunctionThatLeftNoInstruction) {
  ExtractAfter("clang++-22 -gline-tables-only -fdebug-info-for-profiling");
  EXPECT_EQ(Text({"part"}), WithInlined());
  EXPECT_FALSE(Holds(
      ExtractAfter("clang++-22 -fpseudo-probe-for-profiling").err, "warning"));
  EXPECT_EQ(Text({"part"}), WithInlined() + "_Z6foldedi:2:0\n");
}

TEST_F(ExtractFromObject, WarnsIfTheInlinedFunctionsCannotBeNamed) {
  EXPECT_TRUE(Holds(ExtractAfter("clang++-22").err,
                    "m.o: it has no debug information"));
  EXPECT_EQ(Text({"part"}), kInSymbols);
  EXPECT_TRUE(Holds(ExtractAfter("clang++-22 -gline-tables-only").err,
                    "compile with -fdebug-info-for-profiling"));
  ExtractAfter("clang++-22 -g -gsplit-dwarf");
  std::filesystem::remove("m.dwo");
  EXPECT_TRUE(Holds(Extract().err, "\"m.dwo\" is missing"));
  EXPECT_EQ(Text({"part"}), kInSymbols);
}

TEST_F(ExtractFromObject, TakesSeveralObjectsAndLists) {
  Write("n.cc", "void other() {}");
  Run(Split("clang++-22 -g -O2 -c m.cc n.cc"));
  Extract({"--functions-from=n.o", "--functions-from",
           Write("list", "_Z6foldedi\n")});
  EXPECT_EQ(Text({"part"}), WithInlined() + "_Z6foldedi:2:0\n_Z5otherv:1:0\n");
}

TEST_F(ExtractFromObject, RefusesWhatItCannotRead) {
  REQUIRE_PROGRAM("g++");
  EXPECT_TRUE(Holds(ExtractAfter("clang++-22 -flto=thin").err,
                    "m.o: it is LLVM bitcode"));
  EXPECT_TRUE(Holds(ExtractAfter("g++ -flto").err, "-ffat-lto-objects"));
  Run(Split("clang++-22 -g -c m.cc"));
  EXPECT_TRUE(Holds(
      Shell(R"(cat m.o | "$0" extract whole --functions-from=- -o part)").err,
      "an object must be a file"));
  Run(Split("ar rc m.a m.o"));
  EXPECT_TRUE(
      Holds(Extract({"--functions-from=m.a"}).err, "m.a: it is an archive"));
  Write("m.o", ReadFile("m.o").substr(0, 500));
  EXPECT_TRUE(Holds(Extract().err, "m.o: "));
  EXPECT_FALSE(std::filesystem::exists("part"));
}

TEST_F(ExtractFromObject, ClangMakesTheSameObjectAsFromTheWhole) {
  Write("m.cc", kSource);
  Write("symbols", "_Z17seen_only_inlinedi\n_Z10never_seeni\nfar_away\n");
  const auto compile = [](const std::string& profile) {
    Run(
        Split("clang++-22 -O2 -gline-tables-only -fdebug-info-for-profiling "
              "-ffunction-sections -c m.cc -fprofile-sample-use=" +
              profile));
    return ReadFile("m.o");
  };
  for (const char* profile : {kNestedProfile, kContextProfile}) {
    Out({"merge", Write("text", profile), "--prof-sym-list=symbols", "-o",
         "whole"});
    const std::string expected = compile("whole");
    for (const Words& flags : {Words{}, {"--cut-symbol-list"}}) {
      ASSERT_EQ(Extract(flags).status, 0);
      EXPECT_TRUE(SameBytes(compile("part"), expected));
    }
  }
}

}  // namespace
}  // namespace slimprof::test
