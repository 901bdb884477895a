#include "absl/strings/str_cat.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

constexpr const char* kText =
    "f:30:1\n 1: 10 g:7\n 2.3: i:20\n  1: 20\ng:7:7\n 0: 7\n";

// The extended binary's version, then its table of 32-byte section entries.
constexpr size_t kVersionAt = 9;
constexpr size_t TypeAt(size_t section) { return 18 + (32 * section); }
constexpr size_t FlagsAt(size_t section) { return TypeAt(section) + 8; }

std::string Patched(size_t offset, char value) {
  std::string bytes = Value(SerializeProfile(Parse(kText)));
  bytes[offset] = value;
  return bytes;
}

absl::Status ReadBinary(const std::string& bytes) {
  return ParseProfile(bytes, "in.prof", ArenaBackend()).status();
}

TEST(ExtendedBinary, NamesWhatIsTooNew) {
  EXPECT_EQ(ToText(Parse(Patched(kVersionAt, 104))), kText);
  EXPECT_ERROR(ReadBinary(Patched(kVersionAt, 111)), "in.prof", "version 111");
  EXPECT_ERROR(ReadBinary(Patched(FlagsAt(1) + 5, 1)), "in.prof", "flag");
  EXPECT_ERROR(ReadBinary(Patched(TypeAt(4), 99)), "offset table",
               "no profile section");
}

TEST(ExtendedBinary, SkipsAnUnknownSectionWithAWarning) {
  std::vector<std::string> warnings;
  const Profile profile =
      Value(ParseProfile(Patched(TypeAt(2), 99), "in", ArenaBackend(),
                         {.warn = CollectInto(warnings)}));
  EXPECT_EQ(ToText(profile), kText);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_NE(warnings[0].find("99"), std::string::npos);
}

TEST(ExtendedBinary, ReportsLateDamageAsAnError) {
  std::string bytes = Value(SerializeProfile(Parse(kText)));
  FileInfo file;
  ASSERT_OK(ParseProfile(bytes, "in", LazyBackend(), {.file_info = &file}));
  const SectionInfo& functions = file.sections[4];
  bytes[functions.offset + functions.size - 1] =
      9;  // The number of g's inlinees.
  const Profile lazy = Value(ParseProfile(bytes, "in.prof", LazyBackend()));
  EXPECT_TRUE(Value(lazy.Find("f")));
  EXPECT_ERROR(lazy.Find("g"), "in.prof", "byte");
  EXPECT_FALSE(SerializeProfile(lazy).ok());
  EXPECT_ERROR(ReadBinary(bytes), "in.prof", "byte");
}

// Large enough for the scan by chunks, with names that share over 128 bytes.
TEST(Binary, NoticesOneNameOutOfOrderInALargeTable) {
  const auto name = [](int i) {
    return absl::StrCat(std::string(i / 4, 'a'), "b", 1000 + i);
  };
  std::string text;
  for (int i = 0; i < 800; ++i) absl::StrAppend(&text, name(i), ":", i, ":0\n");
  const std::string sorted = Value(SerializeProfile(Parse(text)));
  for (int i = 1; i < 800; i += 36) {
    for (const bool repeat : {false, true}) {
      std::string bytes = sorted;
      const std::string renamed =
          repeat ? name(i + 1) : std::string(i / 4, 'a') + "b9999";
      bytes.replace(bytes.find(name(i) + '\0'), renamed.size(), renamed);
      const Profile profile = Parse(bytes, LazyBackend());
      EXPECT_EQ(profile.size(), repeat ? 799U : 800U);
      EXPECT_EQ(Value(profile.Find(renamed)).value().total(),
                static_cast<uint64_t>(repeat ? (2 * i) + 1 : i));
    }
  }
}

TEST(Binary, RefusesWhatTheFormatCannotKey) {
  const Profile contexts = Parse("[m:1 @ f]:1:1\n");
  for (const Format format :
       {Format::kRawBinary, Format::kCompactBinary, Format::kGcov}) {
    EXPECT_ERROR(SerializeProfile(contexts, {.format = format}), "context");
  }
  EXPECT_ERROR(SerializeProfile(contexts, {.split_layout = true}), "context");
  EXPECT_ERROR(SerializeProfile(Parse("f:1:1\n !CFGChecksum: 1\n"),
                                {.format = Format::kRawBinary}),
               "probe");
}

TEST(RawBinary, IsRefusedIfCutBetweenFunctions) {
  std::string bytes =
      Value(SerializeProfile(Parse(kText), {.format = Format::kRawBinary}));
  bytes.resize(bytes.size() -
               9);  // g: head, name, total, 1, a record of 4 bytes, 0.
  EXPECT_ERROR(ParseProfile(bytes, "in", ArenaBackend()), "in: byte ",
               "truncated");
}

TEST(CompactBinary, HasTheBytesOfLlvm16) {
  REQUIRE_PROGRAM("llvm-profdata-16");
  const TempDir dir;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    const std::string text = RandomText(dice, {.functions = 40, .names = 60});
    const std::string ours = Value(
        SerializeProfile(Parse(text), {.format = Format::kCompactBinary}));
    const auto llvm16 = [&](const char* format, const std::string& bytes) {
      const ProgramResult result =
          RunProgram({"llvm-profdata-16", "merge", "--sample", format,
                      dir.Write("in", bytes), "-o", dir.Path("out")});
      EXPECT_EQ(result.status, 0) << result.err;
      return ReadFile(dir.Path("out"));
    };
    EXPECT_TRUE(SameBytes(ours, llvm16("--compbinary", text)));
    const Profile hashed =
        Parse(Value(SerializeProfile(Parse(text), {.use_md5 = true})));
    for (const Backend backend : AllBackends())
      EXPECT_TRUE(SameBytes(ToText(Parse(ours, backend)), ToText(hashed)));
    // LLVM 16 orders GUIDs as strings, so its text is compared after sorting.
    EXPECT_TRUE(SameBytes(ToText(Parse(llvm16("--extbinary", ours))),
                          ToText(Parse(ToText(hashed)))));
  }
}

std::string Gcov(const char* text, uint32_t version,
                 const WarningHandler& warn = {}) {
  return Value(SerializeProfile(
      Parse(text),
      {.format = Format::kGcov, .gcov_version = version, .warn = warn}));
}

TEST(Gcov, RoundTripsEveryVersion) {
  for (const uint32_t version : {1, 2, 3}) {
    std::vector<std::string> warnings;
    EXPECT_EQ(ToText(Parse(Gcov(kText, version, CollectInto(warnings)))),
              kText);
    EXPECT_TRUE(warnings.empty());
  }
}

TEST(Gcov, WarnsOfWhatCannotCarryOver) {
  for (const auto& [text, what] :
       {std::pair("f:99:1\n 1: 10\n", "total"),
        {"f:1:1\n 1.65536: 1\n", "discriminator"},
        {"f:1:1\n 1: 1\n 1: vtables V:1\n", "vtable"}}) {
    std::vector<std::string> warnings;
    Gcov(text, 2, CollectInto(warnings));
    ASSERT_EQ(warnings.size(), 1U) << what;
    EXPECT_NE(warnings[0].find(what), std::string::npos) << warnings[0];
  }
}

TEST(Gcov, LlvmReadsVersion1) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  const TempDir dir;
  EXPECT_EQ(LlvmMerge({"--text", dir.Write("in", Gcov(kText, 1))}), kText);
}

// GCC's dump of the counts that it took from the profile.
std::string GccDump(const std::string& gcc, uint32_t version) {
  const TempDir dir;
  const std::string source = dir.Write("pick.c",
                                       "void left(void); void right(void);\n"
                                       "void pick(int n) {\n  if (n > 3)\n    "
                                       "left();\n  else\n    right();\n}\n");
  const std::string profile =
      dir.Write("pick.gcov",
                Gcov("pick:8642:4321\n 1: 4321\n 2: 4000\n 4: 321\n", version));
  const ProgramResult result = RunProgram(
      {gcc, "-O2", "-g", "-c", source, "-o", dir.Path("pick.o"),
       "-fauto-profile=" + profile, "-fdump-ipa-afdo-all=" + dir.Path("dump")});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  return ReadFile(dir.Path("dump"));
}

TEST(Gcov, Gcc12TakesVersion2) {
  REQUIRE_PROGRAM("gcc-12");
  const std::string dump = GccDump("gcc-12", 2);
  for (const int count : {4321, 4000, 321})
    EXPECT_NE(dump.find(absl::StrCat("count ", count, " ")), std::string::npos)
        << dump;
}

TEST(Gcov, Gcc16TakesVersion3) {
  const char* gcc = std::getenv("SLIMPROF_GCC16");
  if (gcc == nullptr)
    GTEST_SKIP() << "needs the path of GCC 16 in SLIMPROF_GCC16";
  const std::string dump = GccDump(gcc, 3);
  for (const char* line : {"head:4321", "2: 4000", "4: 321"})
    EXPECT_NE(dump.find(line), std::string::npos) << dump;
}

}  // namespace
}  // namespace slimprof::test
