// What raw 11 and indexed 14 have added: packed bitmaps, and uniformity.

#include <initializer_list>

#include "instr/instr_test.h"

namespace slimprof::test {
namespace {

class Llvm23 : public InstrTest {
 protected:
  // Whether these little-endian words stand together in `bytes`.
  static bool HasWords(const std::string& bytes,
                       std::initializer_list<uint64_t> words) {
    std::string wanted;
    for (const uint64_t word : words) {
      for (unsigned shift = 0; shift < 64; shift += 8)
        wanted += static_cast<char>(word >> shift);
    }
    return bytes.find(wanted) != std::string::npos;
  }
  // A run of a kernel whose three blocks were each entered 100 times.
  std::string WriteKernel(const std::string& name,
                          const std::vector<uint64_t>& uniform) const {
    return Write(name, RawProfile{{{.name = "k",
                                    .hash = 77,
                                    .counters = {100, 100, 100},
                                    .uniform_counters = uniform}},
                                  11,
                                  kIr}
                           .Bytes());
  }
  static bool MergesTo(const Words& inputs, uint64_t count, uint64_t bits) {
    return HasWords(Out(Words{"merge"} + inputs),
                    {77, 3, count, count, count, 0, 1, bits, 8});
  }
};

TEST_F(Llvm23, ABitmapIsPackedInVersion14Only) {
  WriteWords("text", "f 77 2 5 6 $11 1 2 3 4 5 6 7 8 9 10 11");
  const std::string packed = Out({"merge", "--indexed-version=14", "text"});
  EXPECT_TRUE(
      HasWords(packed, {77, 2, 5, 6, 11, 0x0807060504030201, 0x0b0a09, 0, 8}));
  EXPECT_TRUE(
      HasWords(Out({"merge", "--indexed-version=13", Write("14", packed)}),
               {77, 2, 5, 6, 11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 8}));
}

TEST_F(Llvm23, ABlockIsUniformIfNineTenthsOfItsEntriesAre) {
  WriteKernel("a", {90, 89, 0});
  WriteKernel("b", {89, 91, 100});
  EXPECT_TRUE(MergesTo({"a"}, 100, 0xf9));
  EXPECT_TRUE(MergesTo({"--weighted-input=3,a"}, 300, 0xf9));
  // 179, 180 and 100 of 200.
  EXPECT_TRUE(MergesTo({"a", "b"}, 200, 0xfa));
  // 891, 908 and 900 of 1000.
  EXPECT_TRUE(MergesTo({"a", "--weighted-input=9,b"}, 1000, 0xfe));
  EXPECT_TRUE(MergesTo({"--weighted-input=0.5,a", "--weighted-input=4.5,b"},
                       500, 0xfe));
}

TEST_F(Llvm23, StoredBitsAreKeptAndMustAgree) {
  Out({"merge", WriteKernel("a", {100, 100, 0}), "-o", "stored"});
  EXPECT_TRUE(MergesTo({"stored"}, 100, 0xfb));
  WriteKernel("b", {80, 100, 100});
  WriteKernel("none", {});
  for (const auto& [other, bits] : {std::pair("b", 0xfaU), {"none", 0xfbU}}) {
    EXPECT_TRUE(MergesTo({"stored", other}, 200, bits)) << other;
    EXPECT_TRUE(MergesTo({other, "stored"}, 200, bits)) << other;
  }
  for (const char* flag : {"--text", "--indexed-version=13"})
    EXPECT_TRUE(Holds(Warnings({"merge", flag, "stored"}),
                      "cannot hold uniformity bits"));
}

TEST_F(Llvm23, UniformCountersOutsideTheirSectionAreDamage) {
  std::string bytes = ReadFile(WriteKernel("a", {1, 2, 3}));
  constexpr size_t kPointer = 152 + 24;
  bytes[kPointer] = 8;
  EXPECT_TRUE(
      Fails({"merge", Write("a", bytes)}, "uniform counters lie outside"));
}

// fixtures/README.md has the program, which calls `odd` 7 times.
TEST_F(Llvm23, RealFilesOfTheNewestAndOldestRawVersions) {
  for (const char* file : {"instr/fe23.profraw", "instr/fe9.profraw"}) {
    const std::string shown =
        Out({"show", "--counts", "--function=odd", FixturePath(file)});
    EXPECT_TRUE(Holds(shown, "Function count: 7\n    Block counts: [3]\n"))
        << file;
  }
  for (const char* file : {"instr/ir23.profraw", "instr/ir9.profraw"})
    EXPECT_TRUE(Holds(Brief({FixturePath(file)}), " odd:7")) << file;
}

}  // namespace
}  // namespace slimprof::test
