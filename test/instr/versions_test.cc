// Which indexed version a merge writes. consumers_test.cc asks the compilers.

#include <filesystem>
#include <map>

#include "instr/instr_test.h"

namespace slimprof::test {
namespace {

constexpr uint64_t kShortDigest = 0x0fff123456789abc;

class IndexedVersions : public InstrTest {
 protected:
  IndexedVersions() {
    for (const uint32_t version : {4, 5, 7, 8, 9, 10, 11}) {
      Write(absl::StrCat("fe", version),
            RawProfile{{{"f", kShortDigest}}, version}.Bytes());
      Write(absl::StrCat("ir", version),
            RawProfile{{{"f"}}, version, kIr}.Bytes());
    }
  }
  static int VersionOf(const Words& words) {
    return Out(Words{"merge"} + words).at(8);
  }
};

TEST_F(IndexedVersions, RawFilesGetOneThatEachOfTheirCompilersReads) {
  for (const auto& [input, version] : std::map<std::string, int>{{"ir4", 4},
                                                                 {"fe4", 5},
                                                                 {"ir5", 5},
                                                                 {"fe5", 6},
                                                                 {"ir7", 7},
                                                                 {"fe8", 7},
                                                                 {"ir9", 11},
                                                                 {"ir10", 12},
                                                                 {"fe10", 13},
                                                                 {"ir11", 14},
                                                                 {"fe11", 14}})
    EXPECT_EQ(VersionOf({input}), version) << input;
  EXPECT_EQ(VersionOf({"fe7", "fe8", Write("empty", "")}), 7);
  EXPECT_EQ(VersionOf({"fe9", "fe8"}), 11);
  EXPECT_EQ(VersionOf({"fe10", "fe8"}), 13);
}

TEST_F(IndexedVersions, FrontEndHashesTellClang22FromItsElders) {
  Write("long", RawProfile{{{"g", ~uint64_t{0} / 3}}}.Bytes());
  EXPECT_EQ(VersionOf({"fe10", "long"}), 12);
  EXPECT_EQ(VersionOf({"long", "fe10"}), 12);
  for (const char* fixture : {"instr/fe19.profraw", "instr/rs.profraw"})
    EXPECT_EQ(VersionOf({FixturePath(fixture)}), 12) << fixture;
  // The hash of `return 0;`, which is the same in all of them.
  Out({"merge", Write("small", RawProfile{{{"main", 24}}}.Bytes()), "-o",
       "sum"});
  EXPECT_EQ(VersionOf({"sum"}), 12);
  RawProfile grown;
  for (const char* name : {"a", "b", "c", "d"})
    grown.functions.push_back({name, kShortDigest});
  EXPECT_EQ(VersionOf({"sum", Write("grown", grown.Bytes())}), 13);
}

// Under version 12, clang 22 would find only the old counts.
TEST_F(IndexedVersions, AProgramThatHasMovedToClang22GetsItsVersion) {
  constexpr uint64_t kLongDigest = kShortDigest | uint64_t{9} << 60U;
  for (const uint32_t raw : {8, 9, 10}) {
    Write("before", RawProfile{{{"f", kLongDigest}}, raw}.Bytes());
    Out({"merge", "before", "-o", "old"});
    ASSERT_LT(VersionOf({"old"}), 13);
    EXPECT_EQ(VersionOf({"before", "fe10"}), 13);
    EXPECT_EQ(VersionOf({"fe10", "old"}), 13);
    EXPECT_TRUE(Holds(Warnings({"merge", "old", "fe10"}),
                      "old: it is from an older compiler"));
  }
}

TEST_F(IndexedVersions, AShortHashOfRustsIsNoSignOfClang22) {
  Write("rust", RawProfile{{{"_RNvCs1_1m4main", kShortDigest}}}.Bytes());
  EXPECT_EQ(VersionOf({"rust"}), 12);
}

TEST_F(IndexedVersions, AnIndexedInputKeepsItsOwn) {
  WriteWords("text", "f 1 1 1");
  for (const auto& [raw, version] : {std::pair("fe8", 9),
                                     {"fe9", 11},
                                     {"fe10", 12},
                                     {"fe10", 13},
                                     {"fe11", 14}}) {
    Out({"merge", raw, "-o", "old",
         absl::StrCat("--indexed-version=", version)});
    for (const Words& inputs :
         {Words{"old"}, {"old", raw}, {raw, "old"}, {"text", "old"}}) {
      EXPECT_EQ(VersionOf(inputs), version);
      EXPECT_EQ(Warnings(Words{"merge"} + inputs), "");
    }
  }
  EXPECT_EQ(VersionOf({"text"}), 13);
}

TEST_F(IndexedVersions, OnlyHashesThatChangedTheirMeaningWarn) {
  EXPECT_TRUE(Holds(Warnings({"merge", "fe10", "fe8"}),
                    "fe8: it is from an older compiler"));
  EXPECT_EQ(Warnings({"merge", "ir10", "ir8"}), "");
  Out({"merge", "fe10", "-o", "13"});
  EXPECT_EQ(Warnings({"merge", "fe10", "13", "fe11"}), "");
}

TEST_F(IndexedVersions, TheFlagBeatsTheVariableWhichBeatsTheProgramsName) {
  for (const auto& [release, version] : {std::pair(14, 7),
                                         {16, 9},
                                         {17, 10},
                                         {18, 11},
                                         {21, 12},
                                         {22, 13},
                                         {23, 14}}) {
    const std::string link = absl::StrCat("./llvm-profdata-", release);
    std::filesystem::create_symlink(BuiltProgram("slimprof"), link);
    EXPECT_EQ(Run({link, "merge", "ir8"}).at(8), version);
  }
  const std::string merge =
      "SLIMPROF_INDEXED_VERSION=9 ./llvm-profdata-22 merge ir10";
  EXPECT_EQ(Shell(merge).out.at(8), 9);
  EXPECT_EQ(Shell(merge + " --indexed-version=7").out.at(8), 7);
  EXPECT_TRUE(Holds(Shell("SLIMPROF_INDEXED_VERSION=15 $0 merge ir10").err,
                    "SLIMPROF_INDEXED_VERSION: the indexed version 15 is not"));
  EXPECT_TRUE(Holds(Warnings({"merge", "--indexed-version=9",
                              WriteWords("a", "f 1 1 1 $1 1")}),
                    "cannot hold MC/DC bitmaps"));
}

}  // namespace
}  // namespace slimprof::test
