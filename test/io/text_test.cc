#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/losses.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

using namespace std::string_literals;

constexpr const char* kClean =
    "f:30:1\n 1: 10 g:7\n 2.3: i:20\n  1: 20\ng:7:7\n 0: 7\n";

absl::Status ReadText(const std::string& text, int threads = 1) {
  return ParseProfile(text, "in.txt", ArenaBackend(), {.threads = threads})
      .status();
}
std::string Reprint(const std::string& text) { return ToText(Parse(text)); }

TEST(JoinedText, MayBeginWithAFileOfComments) {
  const std::string mark = "\xef\xbb\xbf";
  EXPECT_EQ(
      ToText(Parse(mark + "# one\n" + mark + "# two\n" + mark + "f:1:1\n")),
      "f:1:1\n");
}

TEST(Text, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = kClean;
  for (const char* line_end : {"\r\n", "  \n", "\t\r\n", "\n\n", "\n   \n",
                               "\n# note\n", "\n  # note\n"}) {
    EXPECT_EQ(Reprint(absl::StrReplaceAll(clean, {{"\n", line_end}})), clean);
  }
  EXPECT_EQ(Reprint("\xef\xbb\xbf" + clean), clean);
  EXPECT_EQ(Reprint("\n# first\n" + clean), clean);
  EXPECT_EQ(Reprint(clean.substr(0, clean.size() - 1)), clean);
}

TEST(Text, NamesTheLineAndTheCause) {
  EXPECT_ERROR(ReadText("f:1:1\n\t1: 1\n"), "in.txt:2", "tab");
  EXPECT_ERROR(ReadText("f:1:1\r 1: 1\r"), "in.txt:1", "CR");
  EXPECT_ERROR(ReadText("f:1:1\n 1: 1 a\0b:1\n"s), "in.txt:2", "NUL");
  EXPECT_ERROR(ReadText("f:1:1\n 1: 1\n x\n"), "in.txt:3");
  EXPECT_ERROR(ReadText("f:1:1\n 1: 1 g\n"), "in.txt:2");
  EXPECT_ERROR(ReadText("f:1:1\n 1: -1\n"), "in.txt:2");
  EXPECT_ERROR(ReadText("f:1:1\n 1: 18446744073709551616\n"), "in.txt:2");
  EXPECT_ERROR(ReadText("f:1:1\n 1.4294967296: 1\n"), "in.txt:2");
  for (const char* line : {" 65536: 5\n", " 65536.1: 5\n", " 65536: i:5\n"}) {
    EXPECT_ERROR(ReadText("f:1:1\n"s + line), "in.txt:2", "0-65535");
  }
}

TEST(Text, ReportsTheFirstErrorOnAnyNumberOfThreads) {
  std::string text;
  for (int i = 0; i < 60000; ++i)
    absl::StrAppend(&text, "function_", i, ":1:1\n",
                    i % 20000 == 19999 ? " 1: ?\n" : " 1: 1\n");
  for (const int threads : {1, 4})
    EXPECT_ERROR(ReadText(text, threads), "in.txt:40000:");
}

TEST(Text, SaysWhatElseAFileIs) {
  EXPECT_ERROR(ReadText(""), "in.txt", "empty");
  EXPECT_ERROR(ReadText("# only\n\n"), "in.txt", "comment");
  EXPECT_ERROR(ReadText("<!DOCTYPE html>\n<p>Not found</p>\n"),
               "not a sample profile", "web page");
  EXPECT_ERROR(ReadText("PERFILE2h\0\0\0"s), "not a sample profile",
               "perf.data");
  EXPECT_ERROR(ReadText("\xfflprofi\x81\x0c\0\0\0"s), "not a sample profile",
               "instrumentation");
  EXPECT_ERROR(ReadText("\xff\xfe"
                        "f\0:\0"s),
               "not a sample profile", "UTF-16");
  EXPECT_ERROR(ReadText("Dear maintainer,\n"), "not a sample profile");
}

TEST(Text, RefusesMixedKinds) {
  const std::string plain = "p:1:1\n 1: 1\n";
  for (const std::string other :
       {"[m:1 @ f]:1:1\n 1: 1\n", "f:1:1\n 1: 1\n !CFGChecksum: 7\n"}) {
    EXPECT_ERROR(ReadText(plain + other), "in.txt", "kinds differ");
    EXPECT_ERROR(ReadText(other + plain), "in.txt", "kinds differ");
  }
}

TEST(Text, LosesNothingThatRepeats) {
  EXPECT_EQ(Reprint("f:1:1\n 1: 5 a:1 a:2\n"), "f:1:1\n 1: 5 a:3\n");
  EXPECT_EQ(Reprint("f:1:1\n 1: 5\ng:1:0\nf:2:2\n 1: 1\n"),
            "f:3:3\n 1: 6\ng:1:0\n");
  EXPECT_EQ(Reprint("f:1:1\n !Attributes: 2\n !CFGChecksum: 9\n"),
            "f:1:1\n !CFGChecksum: 9\n !Attributes: 2\n");
}

TEST(Text, KeepsVtablesWithoutARecordAndPrintsEachOnce) {
  for (const char* text : {"f:1:1\n 3: vtables V:3 \n",
                           "f:1:1\n 3: 1\n 3: vtables V:3 \n 3: i:1\n"}) {
    EXPECT_EQ(Reprint(text), text);
    EXPECT_EQ(Reprint(Value(SerializeProfile(Parse(text)))), text);
  }
}

TEST(Text, SaturatesWithAWarning) {
  std::vector<std::string> warnings;
  const Profile profile = Value(
      ParseProfile("f:1:1\n 1: 18446744073709551615\n 1: 1\n 2: 5\n", "in.txt",
                   ArenaBackend(), {.warn = CollectInto(warnings)}));
  EXPECT_EQ(ToText(profile), "f:1:1\n 1: 18446744073709551615\n 2: 5\n");
  EXPECT_EQ(warnings.size(), 1U);
  EXPECT_EQ(Value(profile.GetSummary()).total_count, UINT64_MAX);
}

TEST(Text, KeepsOddNames) {
  for (const char* text : {"ns::f(int, char):5:1\n 1: 5 a::b c:3\n",
                           "caf\xc3\xa9\xff:1:1\n 1: 12345:1\n  1: 1\n",
                           "?f@@YAXXZ:1:1\n", "[a::b:1 @ c::d]:1:1\n"}) {
    EXPECT_EQ(Reprint(text), text);
  }
}

TEST(Text, KeepsAFirstNameThatBeginsWithAMagicNumber) {
  const char* text = "\n\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8Sdraw:1:1\n";
  EXPECT_EQ(Reprint(text), text);
}

TEST(Text, RefusesANameThatWouldReadBackAsAnother) {
  for (const char* name : {"two\nlines", " indented", "#comment", "[bracket"}) {
    Profile profile = Value(Profile::Create(Value(BackendByName("sortedvec"))));
    ASSERT_OK(profile.Edit(name));
    EXPECT_FALSE(SerializeProfile(profile, {.format = Format::kText}).ok())
        << name;
    EXPECT_TRUE(Value(Parse(Value(SerializeProfile(profile))).Find(name)));
  }
}

TEST(Text, ReadsTheFormsOf2013) {
  EXPECT_EQ(Reprint("symbol table\n2\nf\nidle\nf:30:1:2\n1: 10\n2: 20\n"),
            "f:30:1\n 1: 10\n 2: 20\nidle:0:0\n");
  EXPECT_EQ(Reprint("f:30:1\n1: 10 g:3\n2.1: 20\n"),
            "f:30:1\n 1: 10 g:3\n 2.1: 20\n");
  EXPECT_ERROR(ReadText("symbol table\n1\nf\nf:30:1:2\n1: 10\n"), "in.txt:");
}

TEST(Text, SkipsFlatFunctionsOnRequest) {
  for (const Format format : {Format::kText, Format::kExtendedBinary}) {
    const std::string split = Value(SerializeProfile(
        Parse(kClean), {.format = format, .split_layout = true}));
    EXPECT_EQ(Reprint(split), kClean);
    const Profile nested =
        Value(ParseProfile(split, "in", ArenaBackend(), {.skip_flat = true}));
    EXPECT_EQ(ToText(nested), "f:30:1\n 1: 10 g:7\n 2.3: i:20\n  1: 20\n");
    EXPECT_EQ(Value(nested.GetSummary()).total_count, 37U);
  }
}

TEST(Text, ConcurrentReadingAndWritingGiveTheSameBytes) {
  Dice dice(3);
  const std::string text =
      RandomText(dice, {.vtables = true, .functions = 6000, .names = 9000});
  const Profile threaded =
      Value(ParseProfile(text + text, "in", ArenaBackend(), {.threads = 4}));
  const Profile alone = Parse(text + text);
  for (const Format format :
       {Format::kText, Format::kExtendedBinary, Format::kRawBinary}) {
    EXPECT_TRUE(SameBytes(
        Value(SerializeProfile(
            threaded,
            {.format = format, .threads = 3, .warn = internal::IgnoreWarning})),
        Value(SerializeProfile(
            alone, {.format = format, .warn = internal::IgnoreWarning}))));
  }
}

}  // namespace
}  // namespace slimprof::test
