// The layouts after LLVM 22, in files that LLVM 24 wrote.

#include "slimprof/backends/lazy.h"
#include "slimprof/read.h"
#include "slimprof/select.h"
#include "slimprof/trim.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/llvm_output.h"
#include "support/process.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

class LaterLayouts : public testing::Test {
 protected:
  static std::string Path(const std::string& name) {
    return FixturePath("llvm24/" + name);
  }
  absl::StatusOr<Profile> Read(const std::string& bytes,
                               Backend backend = ArenaBackend()) {
    return ParseProfile(bytes, "in", backend, {.warn = CollectInto(warnings_)});
  }
  Profile Open(const std::string& name, Backend backend = ArenaBackend()) {
    return Value(Read(ReadFile(Path(name)), backend));
  }
  static FileInfo InfoOf(const std::string& bytes) {
    FileInfo file;
    EXPECT_OK(ParseProfile(bytes, "in", LazyBackend(), {.file_info = &file}));
    return file;
  }
  // Where the header has the entry of the section with that name.
  static size_t EntryOf(const std::string& bytes, const std::string& name) {
    const FileInfo file = InfoOf(bytes);
    return 18 +
           (32 * (std::ranges::find(file.sections, name, &SectionInfo::name) -
                  file.sections.begin()));
  }
  static std::string SymbolBytes(const std::string& bytes) {
    const SectionInfo list = InfoOf(bytes).sections.at(
        (EntryOf(bytes, "ProfileSymbolListSection") - 18) / 32);
    EXPECT_EQ(list.flags, std::vector<std::string>{"md5"});
    return bytes.substr(list.offset, list.size);
  }

  TempDir dir_;
  std::vector<std::string> warnings_;
};

TEST_F(LaterLayouts, HoldWhatTheirTextDoes) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  for (const std::string name :
       {"five.v104", "five.v105", "five.indexed", "five.indexed-split",
        "five.md5-symbols", "five.indexed-compressed", "five.composite",
        "five.composite-split", "five.composite-indexed-split",
        "hollow.composite", "two-contexts.composite", "probes.composite",
        "probes.indexed", "types.composite", "types.indexed"}) {
    SCOPED_TRACE(name);
    const bool md5 = name.find("indexed") != std::string::npos;
    const Profile expected =
        Parse(LlvmMerge({"--extbinary", "--extbinary-write-vtable-type-prof",
                         md5 ? "--use-md5=true" : "--use-md5=false",
                         Path(name.substr(0, name.find('.')) + ".txt")}));
    for (const Backend backend : AllBackends())
      EXPECT_EQ(ToText(Open(name + ".ext", backend)), ToText(expected));
  }
  EXPECT_EQ(Open("empty.indexed.ext").size(), 0U);
  EXPECT_TRUE(warnings_.empty());
}

TEST_F(LaterLayouts, GiveOneFunctionWithoutTheOthers) {
  const std::vector<std::string> needed = {"main"};
  for (const char* name : {"five.indexed-split.ext", "five.composite.ext",
                           "five.composite-indexed-split.ext"}) {
    const Profile profile = Value(
        ReadProfile(Path(name), LazyBackend(), {.needed_functions = needed}));
    const FunctionSamples main = Value(profile.Find("main")).value();
    EXPECT_EQ(main.head(), 3U);
    EXPECT_EQ(main.total(), 184U);
    EXPECT_EQ(main.FindInlinee({9}, "inl").value().total(), 134U);
  }
}

TEST_F(LaterLayouts, LoseNothingOfAnOddFileWithoutAWord) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  EXPECT_EQ(ToText(Open("edited.absent-offset.ext")),
            ToText(Open("five.md5.ext")));
  EXPECT_TRUE(warnings_.empty());
  EXPECT_EQ(ToText(Open("edited.unknown-block.ext")), "bar:60:20\n 1: 60\n");
  EXPECT_TRUE(Holds(warnings_.at(0), "blocks of unknown types"));
  EXPECT_EQ(ToText(Open("edited.both-kinds.ext")),
            LlvmMerge({"--text", Path("five.txt"), Path("five.txt")}));
}

TEST_F(LaterLayouts, AreRefusedWhenDamaged) {
  EXPECT_ERROR(Read(ReadFile(Path("edited.repeated-block.ext"))), "in: byte ",
               "two blocks of one type");
  EXPECT_ERROR(Read(ReadFile(Path("edited.long-block.ext"))), "in: byte ",
               "block");
  const auto patched = [&](const char* name, const char* section, size_t at,
                           char value) {
    std::string bytes = ReadFile(Path(name));
    bytes[section == nullptr ? at : EntryOf(bytes, section) + at] = value;
    return Read(bytes);
  };
  EXPECT_ERROR(patched("five.composite.ext", nullptr, 9, 104),
               "needs version 105");
  EXPECT_ERROR(patched("five.composite.ext", nullptr, 9, 106), "version 106");
  EXPECT_ERROR(patched("five.md5.ext", "FuncOffsetTableSection", 12, 2),
               "needs an indexed name table");
  EXPECT_ERROR(patched("five.indexed.ext", "NameTableSection", 12, 8),
               "not MD5");
  EXPECT_ERROR(patched("five.indexed.ext", "FuncOffsetTableSection", 24, 16),
               "16 bytes for 5 names");
  EXPECT_ERROR(
      patched("five.md5-symbols.ext", "ProfileSymbolListSection", 24, 9),
      "stray bytes");
}

// Each bit in turn: the backends agree, on an error or on the contents.
TEST_F(LaterLayouts, AreReadAlikeWhateverTheDamage) {
  for (const char* name : {"five.composite-indexed-split.ext",
                           "types.composite.ext", "five.md5-symbols.ext"}) {
    const std::string good = ReadFile(Path(name));
    for (size_t bit = 0; bit < 8 * good.size(); ++bit) {
      std::string bytes = good;
      bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << (bit % 8)));
      const auto written = [&](Backend backend) {
        const absl::StatusOr<Profile> profile = Read(bytes, backend);
        return profile.ok() ? SerializeProfile(*profile).value_or("") : "";
      };
      ASSERT_TRUE(written(ArenaBackend()) == written(LazyBackend()))
          << name << ", bit " << bit;
    }
  }
}

TEST_F(LaterLayouts, PassOnAnMd5SymbolList) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  const std::string original = ReadFile(Path("five.md5-symbols.ext"));
  Profile profile = Value(Read(original));
  const size_t count = profile.symbol_count();
  EXPECT_TRUE(profile.HasSymbol("main"));
  EXPECT_TRUE(SameBytes(
      Value(SerializeProfile(profile, {.warn = CollectInto(warnings_)})),
      original));
  EXPECT_TRUE(Holds(warnings_.at(0), "LLVM 23 and older"));
  EXPECT_TRUE(Holds(warnings_.at(0), "--drop-profile-symbol-list"));

  // A name that the profile ceases to mention would be taken for never run.
  const std::vector<std::string> idle = {"idle"};
  Profile part = Value(SelectFunctions(profile, {idle}, ArenaBackend()));
  EXPECT_FALSE(part.HasSymbol("main"));
  const std::vector<std::string> main = {"main"};
  ASSERT_OK(SelectMoreFunctions(profile, {main}, part));
  EXPECT_TRUE(part.HasSymbol("main"));
  EXPECT_FALSE(Value(TrimProfile(profile, {.remove =
                                               [](std::string_view name) {
                                                 return name == "main";
                                               }}))
                   .profile.HasSymbol("main"));

  EXPECT_EQ(
      Value(ParseProfile(original, "five", ArenaBackend(), {.max_symbols = 2}))
          .symbol_count(),
      2U);

  // Strings are hashed and kept.
  ASSERT_OK(profile.AddSymbols({"main", "late"}));
  const std::string mixed = Value(SerializeProfile(profile));
  EXPECT_EQ(SymbolBytes(mixed).size(), 8 * (count + 1));
  EXPECT_TRUE(Parse(mixed).HasSymbol("late"));

  profile.ClearSymbols();
  EXPECT_EQ(LlvmMerge({"--text",
                       dir_.Write("plain", Value(SerializeProfile(profile)))}),
            LlvmMerge({"--text", Path("five.txt")}));
}

}  // namespace
}  // namespace slimprof::test
