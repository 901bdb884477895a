// The three readers, on sound and damaged files.

#include "instr/instr_test.h"
#include "slimprof/instr.h"
#include "slimprof/name.h"

namespace slimprof::test {
namespace {

using Reading = InstrTest;

constexpr const char* kSmallProgram =
    ":ir leaf 9 1 9 main 7 3 1 20 0 2 0 1 2 leaf:9 ** External Symbol **:2 1 2 "
    "1 8:3 0 never 3 2 0 0";

TEST_F(Reading, EveryRawLayout) {
  for (const uint32_t version : {4, 5, 7, 8, 9, 10, 11}) {
    for (unsigned variant = 0; variant < 8; ++variant) {
      RawProfile raw = SmallProgram();
      raw.version = version;
      raw.pointer_size = (variant & 1U) != 0 ? 4 : 8;
      raw.big_endian = (variant & 2U) != 0;
      raw.compress_names = (variant & 4U) != 0;
      raw.padding = variant == 5 && version > 4 ? 4096 : 0;
      EXPECT_EQ(Brief({Write("a", raw.Bytes())}), kSmallProgram)
          << version << " " << variant;
    }
  }
}

TEST_F(Reading, TheFixturesAreWhatLlvmReads) {
  for (const auto& [judge, version] :
       {std::pair("llvm-profdata-22", 10U), {"llvm-profdata-16", 8U}}) {
    REQUIRE_PROGRAM(judge);
    for (const auto& [pointer_size, big_endian] :
         {std::pair(8U, false), {4, false}, {4, true}}) {
      RawProfile raw = SmallProgram();
      raw.version = version;
      raw.pointer_size = pointer_size;
      raw.big_endian = big_endian;
      // LLVM loses the call targets of the other byte order.
      if (big_endian) raw.functions[0].sites[0] = {};
      Write("a", raw.Bytes());
      EXPECT_EQ(Text({"a"}), Run({judge, "merge", "--text", "a"}));
    }
  }
}

TEST_F(Reading, EachProfileOfAFileHasItsOwnVersionAndAddresses) {
  RawProfile library{
      {{"other", 1, {4}, {}, 0x500}, {"caller", 1, {1}, {{{{{0x500, 4}}}}}}},
      8,
      kIr};
  Write("a", SmallProgram().Bytes() + std::string(16, '\0') + library.Bytes());
  const std::string text = Brief({"a"});
  EXPECT_TRUE(Holds(text, "caller 1 1 1 1 0 1 1 other:4 "));
  EXPECT_TRUE(Holds(text, " leaf:9 "));
}

TEST_F(Reading, OneByteCountersBitmapsAndStamps) {
  Write("bytes", RawProfile{{{"f", 1, {0, 255, 0}}}, 10, kOneByte}.Bytes());
  EXPECT_EQ(Brief({"bytes", "bytes"}), ":single_byte_coverage f 1 3 2 0 2");
  Write("a", RawProfile{{{.name = "f", .bitmap = "\x01\x10"}}}.Bytes());
  Write("b", RawProfile{{{.name = "f", .counters = {0}, .bitmap = "\x02\x10"}}}
                 .Bytes());
  EXPECT_EQ(Brief({"a", "b"}), "f 1 1 1 $2 0x3 0x10");
  Write(
      "t",
      RawProfile{{{"late", 1, {9, 1}}, {"no", 1, {0, 0}}, {"early", 1, {2, 5}}},
                 10,
                 kTemporal}
          .Bytes());
  EXPECT_TRUE(Holds(Brief({Write("both", ReadFile("a") + ReadFile("t"))}),
                    " early,late, "));
  EXPECT_EQ(Brief({"--weighted-input=3,t"}),
            ":temporal_prof_traces 1 1 3 early,late, early 1 1 15 late 1 1 3 "
            "no 1 1 0");
}

TEST_F(Reading, ACutFileAlwaysFailsAndSaysSo) {
  // Continuous mode ends a whole file there.
  RawProfile without_values = SmallProgram();
  without_values.has_values = false;
  Write("raw", SmallProgram().Bytes());
  for (const std::string& whole : {ReadFile("raw"), Out({"merge", "raw"})}) {
    for (size_t size = 1; size < whole.size(); ++size) {
      if (whole.substr(0, size) == without_values.Bytes()) continue;
      const absl::Status status =
          ReadInstrProfile(Write("cut", whole.substr(0, size))).status();
      ASSERT_TRUE(absl::IsOutOfRange(status)) << size << ": " << status;
      EXPECT_ERROR(status,
                   "cut: ", absl::StrCat("byte ", size, ": the file is cut"));
    }
  }
  const std::string raw = ReadFile("raw");
  EXPECT_TRUE(Fails({"merge", Write("a", raw.substr(0, 200))},
                    "warning: a: invalid instrumentation profile data (file "
                    "header is corrupt): byte 200"));
  EXPECT_TRUE(Fails({"merge", Write("a", raw.substr(0, raw.size() - 8))},
                    "a: too much profile data"));
}

TEST_F(Reading, AChangedByteIsAnErrorOrAProfileThatCanBeWritten) {
  Write("raw", SmallProgram().Bytes());
  for (const std::string& whole :
       {ReadFile("raw"), Out({"merge", "raw"}), Text({"raw"})}) {
    size_t refused = 0;
    for (size_t at = 0; at < whole.size(); ++at) {
      std::string bytes = whole;
      bytes[at] = static_cast<char>(bytes[at] ^ (at % 2 == 0 ? 0x41 : 0x80));
      const auto profile = ReadInstrProfile(Write("bad", bytes));
      StringOutput output;
      if (profile.ok()) {
        EXPECT_OK(WriteInstrProfile(*profile, output));
      } else {
        EXPECT_ERROR(profile, "bad: ");
        ++refused;
      }
    }
    EXPECT_GT(refused, whole.size() / 8);
  }
}

TEST_F(Reading, DamageIsFoundThoughEarlierFilesWereSound) {
  const std::string good = SmallProgram().Bytes();
  Write("good", good);
  RawProfile plain = SmallProgram();
  plain.compress_names = false;
  std::string nameless = plain.Bytes();
  nameless[nameless.find("never")] = 'N';
  EXPECT_TRUE(
      Fails({"merge", "good", Write("bad", nameless)},
            "name is not among the names; objects from different compiler"));
  std::string zlib = good;
  zlib[zlib.find("\x78\x9c") + 4] ^= 1;
  EXPECT_TRUE(Fails({"merge", "good", Write("bad", zlib)},
                    "bad: failed to uncompress data (zlib): byte "));
  std::string indexed = Out({"merge", "good"});
  indexed[indexed.find("never")] = 'N';
  EXPECT_TRUE(Fails({"merge", "good", Write("bad", indexed)},
                    "does not match its MD5"));
}

TEST_F(Reading, TextWhoseFirstNameLooksLikeAMagicNumber) {
  for (const std::string name : {"\2g", "---", "\x81rforpl\xff"}) {
    Write("a", "# comment\n" + name + "\n1\n1\n5\n");
    ASSERT_EQ(Shell("$0 merge --text a -o b").status, 0);
    EXPECT_EQ(Brief({"b"}), name + " 1 1 5");
  }
}

TEST_F(Reading, TextAsPeopleSaveIt) {
  for (const char* text : {":IR\nf\n0x10\n2\n1\n2",
                           "\xef\xbb\xbf:ir\r\nf\r\n020\r\n2\r\n1\r\n2\r\n\r\n",
                           "# mine\n\n:ir \nf \t\n16 \n2\n1\t\n \n2\n$0\n"}) {
    EXPECT_EQ(Brief({Write("a", text)}), ":ir f 16 2 1 2");
  }
  EXPECT_EQ(Brief({WriteWords("a", ":local 1 1 5 $s4main 2 1 6 $sSo 3 1 7")}),
            "$s4main 2 1 6 $sSo 3 1 7 :local 1 1 5");
  EXPECT_TRUE(Fails({"show", WriteWords("a", "f 1 2 3 x")},
                    "a: malformed instrumentation profile data: count is "
                    "invalid: line 5: \"x\""));
  EXPECT_TRUE(
      Fails({"show", WriteWords("a", "f 1 2 3")}, "truncated profile data"));
  EXPECT_TRUE(Fails({"show", "--instr", WriteWords("a", ":what f 1 1 1")},
                    "file header is corrupt"));
  EXPECT_TRUE(
      Fails({"show", "--instr", Write("a", std::string("\xff\xfe:\0", 4))},
            "UTF-16"));
}

// The expected text is what llvm-profdata 22 writes.
TEST_F(Reading, TextIsWrittenWithTheCommentsOfLlvm) {
  EXPECT_EQ(
      Out({"merge", "--text", WriteWords("a", ":ir f 1 1 5 1 1 1 1 8:5")}),
      "# IR level Instrumentation Flag\n:ir\nf\n# Func Hash:\n1\n"
      "# Num Counters:\n1\n# Counter Values:\n5\n# Num Value Kinds:\n1\n"
      "# ValueKind = IPVK_MemOPSize:\n1\n# NumValueSites:\n1\n1\n8:5\n\n");
}

TEST_F(Reading, TextHoldsLongBitmapsAndRefusesNamesThatItWouldMisread) {
  Write("a",
        RawProfile{{{.name = "f", .bitmap = std::string(300, '\7')}}}.Bytes());
  EXPECT_EQ(Out({"merge", Write("text", Text({"a"}))}),
            Out({"merge", "--indexed-version=13", "a"}));
  for (const char* name : {"12", "#f", "a\nb", "$3", ":ir"}) {
    EXPECT_TRUE(
        Fails({"merge", "--text", Write("a", RawProfile{{{name}}}.Bytes())},
              "text cannot hold the name"));
  }
}

TEST_F(Reading, RefusesByNameWhatItDoesNotHandle) {
  RawProfile raw = SmallProgram();
  Write("good", raw.Bytes());
  raw.version = 12;
  EXPECT_TRUE(Fails({"merge", Write("a", raw.Bytes())},
                    "raw profile version mismatch"));
  std::string indexed = Out({"merge", "good"});
  indexed[15] |= 0x40;
  for (const std::string& bytes :
       {indexed, std::string("\x81rforpm\xff...."), std::string("---\nHeap")})
    EXPECT_TRUE(Fails({"merge", Write("a", bytes)}, "MemProf"));
  EXPECT_TRUE(Fails({"merge", Write("a", "CTXP\1\2")}, "llvm-ctxprof-util"));
  EXPECT_TRUE(Fails({"order", "good"}, "llvm-profdata order"));
  EXPECT_TRUE(Fails({"show", "--memory", "good"}, "MemProf"));
  for (const char* flag : {"--debuginfod", "--profiled-binary=a"})
    EXPECT_TRUE(Fails({"merge", flag, "good"}, "llvm-profdata"));
}

TEST_F(Reading, TheLibraryLooksUpIteratesMergesAndWrites) {
  Write("a", SmallProgram().Bytes());
  const InstrProfile sum = Value(MergeInstrProfiles({{"a"}, {"a", 2}}));
  EXPECT_TRUE(sum.is_ir());
  std::string names;
  for (const InstrRecord record : sum) names += record.name();
  EXPECT_EQ(names, "mainleafnever");
  EXPECT_FALSE(sum.Find("main", 8));
  EXPECT_FALSE(sum.Find("other", 7));
  const InstrRecord main = sum.Find("main", 7).value();
  EXPECT_EQ(main.counters(), (std::vector<uint64_t>{3, 60, 0}));
  EXPECT_EQ(main.site_count(ValueKind::kMemorySize), 2);
  const ValueCount target = main.site(ValueKind::kCallTarget, 0)[0];
  EXPECT_EQ(Guid{target.value}, GuidOf("leaf"));
  EXPECT_EQ(target.count, 27);

  StringOutput output;
  ASSERT_OK(WriteInstrProfile(sum, output, {.sparse = true}));
  EXPECT_EQ(Value(ReadInstrProfile(Write("b", output.bytes()))).size(), 2);
  EXPECT_ERROR(WriteInstrProfile(sum, output, {.indexed_version = 15}),
               "from 4 to 14");
  EXPECT_ERROR(MergeInstrProfiles({{"a"}, {Write("c", "\x81rforpl\xff")}}),
               "no profile can be merged", "c: invalid");
  EXPECT_ERROR(ReadInstrProfile(Write("c", "")), "empty raw profile file");
}

}  // namespace
}  // namespace slimprof::test
