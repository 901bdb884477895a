// What the names of symbols and producers say.

#include <gtest/gtest.h>

#include <vector>

#include "program/functions.h"
#include "program/gcc.h"

namespace slimprof::internal::program {
namespace {

TEST(Names, OnlyGccsProducersHaveARelease) {
  EXPECT_EQ(GccReleaseIn("GNU C17 12.2.0 -mtune=generic -O2"), 12);
  EXPECT_EQ(GccReleaseIn("GNU Fortran2008 16.0.1 20260101 (experimental)"), 16);
  for (const char* other : {"GNU AS 2.40", "Debian clang version 22.1.0",
                            "clang LLVM (rustc version 1.95.0)", "GNU C", ""})
    EXPECT_EQ(GccReleaseIn(other), 0) << other;
}

TEST(Names, Gcc16KeepsTheSuffixesFromBeforeTheProfile) {
  for (const auto& [symbol, in_version_3] :
       {std::pair("f", "f"),
        {"f.cold", "f"},
        {"f.part.0.constprop.12.cold", "f"},
        {"f.lto_priv.0.isra.0", "f"},
        {"f.0", "f.0"},
        {"f._omp_fn.1.cold", "f._omp_fn.1"},
        {"f.avx2.isra.0", "f.avx2"}}) {
    EXPECT_EQ(NameBeforeCloning(symbol, 2), "f");
    EXPECT_EQ(NameBeforeCloning(symbol, 3), in_version_3);
  }
}

TEST(Names, ALocalFunctionIsToldFromItsAliases) {
  const auto choose = [](const std::vector<const char*>& names,
                         const char* plain) {
    std::vector<CodeSymbol> symbols = {{0, 0, "label", true}};
    for (const char* name : names) symbols.push_back({0, 1, name, true});
    return SymbolOfLocal(symbols, plain);
  };
  EXPECT_STREQ(choose({"z", "f.isra.0"}, "f"), "f.isra.0");
  EXPECT_STREQ(choose({"_ZL3runi", "_ZL4walki"}, "run<int>"), "_ZL3runi");
  EXPECT_STREQ(choose({"_ZZ1fvEN1SD1Ev", "_ZZ1fvEN1SD2Ev"}, "~S"),
               "_ZZ1fvEN1SD2Ev");
  EXPECT_EQ(choose({}, "label"), nullptr);
}

TEST(Names, LlvmCutsOnlyALastSuffix) {
  EXPECT_EQ(WithoutCloneSuffix("f.part.1.llvm.22"), "f");
  EXPECT_EQ(WithoutCloneSuffix("f.llvm.22.cold"), "f.llvm.22.cold");
}

}  // namespace
}  // namespace slimprof::internal::program
