// Readable names. The expected ones follow from the rules of each mangling.

#include <thread>

#include "absl/strings/str_split.h"
#include "reports/reports_test.h"
#include "slimprof/demangle.h"

namespace slimprof::test {
namespace {

TEST(ShortNames, HaveNoParametersOrTemplateArguments) {
  for (const auto& [name, brief] :
       {std::pair("_ZNK1a1BIiE3getIcEEPT_RKSt6vectorIiSaIiEE", "a::B::get"),
        {"_ZN1AltIiEEbT_", "A::operator<"},
        {"_ZlsI1AERSoS1_RKT_", "operator<<"},
        {"_ZN1AptEv", "A::operator->"},
        {"_ZN1AclEi", "A::operator()"},
        {"_ZN1AIiEcvPKcEv", "A::operator char const*"},
        {"_ZN1AIiED2Ev", "A::~A"},
        {"_ZNSsC1Ev", "std::basic_string::basic_string"},
        {"_ZZN1A1fIiEEvT_ENKUlicE_clEic", "A::f::{lambda()#1}::operator()"},
        {"_ZN12_GLOBAL__N_11fB5cxx11Ei", "f"},
        {"_ZThn8_N1AIiE1fEv", "non-virtual thunk to A::f"},
        {"_ZL1fi.__uniq.123.llvm.45", "f"},
        {"_Z1fi.cold", "f [.cold]"},
        {"f.part.0.llvm.3", "f.part.0"},
        {"src/lib/a.cc;_ZL1fi", "a.cc;f"},
        {"_Z1fi:3.1 @ _Z1gv", "f:3.1 @ g"},
        {"main", "main"},
        {"_Znonsense", "_Znonsense"},
        {"", ""}}) {
    EXPECT_EQ(ShortName(name), brief) << name;
  }
  // Clang 18 began to mangle the types of template parameters.
  EXPECT_TRUE(ShortName("_ZN1A1fIiTnPT_LPi0EEEvv").starts_with("A::f"));
}

TEST(ShortNames, SurviveAnyDepth) {
  for (const size_t depth : {4000, 16000, 1000000}) {
    const std::string name = "_Z1fI" + std::string(depth, 'P') + "iEvv";
    EXPECT_EQ(ShortName(name).substr(0, 1), "f") << depth;
    EXPECT_EQ(Demangle(name), name) << depth;
  }
}

// ThreadSanitizer holds back signals while library code runs.
TEST(EndlessNames, StayMangledOnEveryThreadUnsanitized) {
  // The type of an impl, which is not printed, binds 10^17 lifetimes.
  const std::string lifetimes = "_RNvMINtC1a1bFGzzzzzzzzzz_EuEu1f";
  // Each level of a conversion operator's type is read twice.
  std::string conversion = "_ZN1AcvP";
  for (int i = 0; i < 60; ++i) conversion += "T_I";
  conversion += "i" + std::string(60, 'E') + "Ev";
  const std::jthread other([&] {
    EXPECT_EQ(Demangle(lifetimes), lifetimes);
    EXPECT_EQ(Demangle("_Z1fi"), "f(int)");
  });
  EXPECT_EQ(Demangle(conversion), conversion);
  EXPECT_EQ(Demangle("_Z1gv"), "g()");
  EXPECT_TRUE(ShortName(conversion).starts_with("A::operator"));
}

TEST(RustNames, AreDemangledInBothManglings) {
  const char* older =
      "_ZN55_$LT$app..Stack$LT$T$GT$$u20$as$u20$core..ops..Drop$GT$"
      "4drop17h0123456789abcdefE";
  EXPECT_EQ(Demangle(older), "<app::Stack<T> as core::ops::Drop>::drop");
  EXPECT_EQ(ShortName(older), "<app::Stack as core::ops::Drop>::drop");
  EXPECT_EQ(Demangle(std::string(older) + ".llvm.7"),
            "<app::Stack<T> as core::ops::Drop>::drop [.llvm.7]");
  EXPECT_EQ(Demangle("_ZN1m13gr$uf6$$udf$e17h0123456789abcdefE"), "m::größe");
  EXPECT_EQ(Demangle("_RINvCs1_3app4swapjEB2_"), "app::swap::<usize>");
  EXPECT_EQ(ShortName("_RINvCs1_3app4swapjEB2_"), "app::swap");
  EXPECT_EQ(Demangle("_RNvMCs1_3appINtB2_5StackhE4push"),
            "<app::Stack<u8>>::push");
  EXPECT_EQ(ShortName("_RNvMCs1_3appINtB2_5StackhE4push"), "app::Stack::push");
}

TEST_F(Reports, NamesAreShortOnlyOnATerminal) {
  REQUIRE_PROGRAM("script");
  Write("in", "_ZN1AIiE1fEi:1:0\n 1: 1\n");
  EXPECT_TRUE(Out({"top", "in"}).ends_with("%  A<int>::f(int)\n"));
  EXPECT_TRUE(Out({"top", "in", "--short-names"}).ends_with("%  A::f\n"));
  EXPECT_TRUE(OnTerminal("top in").ends_with("%  A::f\n"));
  EXPECT_TRUE(OnTerminal("top in --short-names=false")
                  .ends_with("%  A<int>::f(int)\n"));
  EXPECT_TRUE(
      OnTerminal("top in --demangle=false").ends_with("%  _ZN1AIiE1fEi\n"));
  EXPECT_TRUE(Holds(OnTerminal("top in --json"), "\"A<int>::f(int)\""));
  Write("long", "_ZN9telescope6mirror6polishEv:1:0\n");
  EXPECT_TRUE(Out({"top", "long", "--short-names", "--width=30"})
                  .ends_with("%  ...or::polish\n"));
}

TEST_F(Reports, CorpusReportsFitATerminal) {
  REQUIRE_CORPUS("profiles");
  REQUIRE_PROGRAM("script");
  for (const auto& [before, after, function] :
       {std::tuple("android/libart_arm.2023-10-12",
                   "android/libart_arm.2023-11-18", "ThreadParkFinished"),
        {"android/keystore2.2023-10-12", "android/keystore2.2025-03-14",
         "Watchdog::disarm"},
        {"kernel/cachymod.2025-10-12", "kernel/cachymod.2026-05-11",
         "__schedule"}}) {
    const auto path = [](const char* name) {
      return CorpusPath(absl::StrCat("profiles/", name, ".afdo"));
    };
    std::filesystem::remove("old");
    std::filesystem::remove("new");
    std::filesystem::create_symlink(path(before), "old");
    std::filesystem::create_symlink(path(after), "new");
    for (const std::string& command :
         Words{"top --inlined new", "diff old new",
               "check --baseline=old new "
               "--ignore=unflagged-discriminators,whole-file-load,reader",
               absl::StrCat("peek new ", function)}) {
      const Words lines = absl::StrSplit(OnTerminal(command), '\n');
      EXPECT_GT(lines.size(), 10) << command;
      for (const std::string& line : lines) {
        // The stored name is given whole, to be copied.
        if (line.starts_with("  _Z") || line.starts_with("  _R")) continue;
        EXPECT_LE(line.size(), 80) << command << ": " << line;
        EXPECT_FALSE(Holds(line, "  _Z") || Holds(line, "  _R")) << line;
      }
    }
  }
}

}  // namespace
}  // namespace slimprof::test
