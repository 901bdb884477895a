// Which functions a pattern selects, by name and by GUID.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "analysis/search/regex.h"
#include "cli/cli_test.h"
#include "slimprof/name.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

constexpr const char* kLlvm = "llvm-profdata-22";

class Patterns : public CliTest {
 protected:
  Patterns() {
    std::string text;
    for (const char* name :
         {"ore",          "ore7",      "orew",       "ore.cold", "oore",
          "operator<",    "operator>", "operator()", "x{y",      "x{,2}",
          "xx",           "x)y",       "x}",         "x]",       "x|y",
          "x\\y",         "x'",        "`x",         "$s3ore",   "?ore@@YAXXZ",
          "a?ore@@YAXXZ", "-[Ore x:]"}) {
      absl::StrAppend(&text, name, ":1:0\n 1: 1\n");
    }
    Write("names", text);
    Out({"merge", "--use-md5", "-o", "contexts.md5",
         Write("contexts",
               "[mine:1 @ ore]:60:1\n 1: 60\n[mine:2 @ ore:3.1 @ cart]:50:1\n "
               "1: 50\n[ore]:40:1\n 1: 40\n[pit:1 @ ore]:30:1\n 1: 30\n"
               "[mine]:20:1\n 1: 20\n[lamp.cold]:10:1\n 1: 10\n")});
  }

  static ProgramResult Llvm(const std::string& pattern) {
    return RunProgram({kLlvm, "merge", "--sample", "--text", "names",
                       "--function=" + pattern});
  }
  // The totals tell the functions apart, whatever their names have become.
  static std::string Totals(const Words& words) {
    const std::string text = Text(words);
    std::string totals;
    for (size_t i = 0; (i = text.find("]:", i)) != std::string::npos; i += 2)
      totals += text.substr(i + 2, 2) + " ";
    return totals;
  }
};

TEST(Regex, ReadsAsPosixWhereRe2WouldNot) {
  const auto matches = [](const char* pattern, const std::string& text) {
    return Value(internal::Regex::Compile(pattern)).Matches(text);
  };
  EXPECT_TRUE(matches("ä|ö", "größe"));
  EXPECT_FALSE(matches("^.$", "ö"));
  EXPECT_TRUE(matches("[ab]|[aA]", "A"));
  EXPECT_TRUE(matches("^x{02}$", "xx"));
  EXPECT_TRUE(matches("^a.b$", "a\nb"));
  EXPECT_FALSE(matches("^b", "a\nb"));
  EXPECT_TRUE(matches("^(x{40}){40}$", std::string(1600, 'x')));
  EXPECT_FALSE(matches("^(x{40}){40}$", std::string(1599, 'x')));
  EXPECT_ERROR(internal::Regex::Compile("[[:word:]]"), "class");
  EXPECT_ERROR(internal::Regex::Compile("((x{255}){255}){255}"), "too large");
}

TEST_F(Patterns, MatchWhatLlvmMatches) {
  REQUIRE_PROGRAM(kLlvm);
  for (const std::string pattern :
       {"ore",         "^ore$",       "^ore",    "ore$",   "ore.cold",
        "ore\\.cold",  "operator\\<", "r\\>",    "x\\'",   "\\`x",
        "x{y",         "x{,2}",       "{y",      "x{2}",   "o{1,}re",
        "o{0,1}re",    "x}",          "x]",      "r()",    "r\\(\\)",
        "x\\|y",       "x\\\\y",      "[\\w]",   "[]7]",   "[^]a-z]",
        "[7-]",        "[-7]",        "[+--]",   "\\$s",   "$s3ore",
        "[[:digit:]]", "^(ore|xx)$",  "^ore|y$", "^x\\$",  "^$",
        "(^o)?re",     "?ore@@YAXXZ", "x^",      "[[]Ore", "^x\\)y$"}) {
    const ProgramResult expected = Llvm(pattern);
    ASSERT_EQ(expected.status, 0) << pattern;
    EXPECT_EQ(Text({"names", "--function=" + pattern}), expected.out)
        << pattern;
  }
}

TEST_F(Patterns, LongOnesMatchWhatLlvmMatches) {
  REQUIRE_PROGRAM(kLlvm);
  std::string absent = "absent";
  for (int i = 0; i < 50; ++i) absl::StrAppend(&absent, "|ore_", i);
  for (const std::string shape :
       {"#|ore", "^(#|ore|xx)$", "(#|re)$", "^(#|or)", "#|^ore$|x\\|y|r\\(\\)",
        "^o(#|(re|ore))7?$", "^(#|o)+re$", "^(#|x)?ore$", "#|^operator.$",
        "^(#|ore.cold|[[:punct:]]x)$", "#|operato?r<|ore7*w|x{2}", "#|^$|x^",
        "(o|x)(#|re|x)$", "^((((((((((#|ore))))))))))$",
        "#|or|ore|ore7|^xx$|r.w", "^(#|ore\\.cold|^xx$|o*re7)$",
        "x(#|())y|(#|^)ore7"}) {
    const std::string pattern = absl::StrReplaceAll(shape, {{"#", absent}});
    const ProgramResult expected = Llvm(pattern);
    ASSERT_EQ(expected.status, 0) << shape;
    EXPECT_EQ(Text({"names", "--function=" + pattern}), expected.out) << shape;
  }
  EXPECT_TRUE(
      Fails({"merge", "names", "--function=" + absent + "|operator{2,1}"},
            "invalid pattern"));
}

TEST_F(Patterns, ThousandsOfNamesTakeLittleMemoryUnsanitized) {
  std::string text;
  std::string names;
  for (int i = 0; i < 6000; ++i) {
    const std::string digits = GuidDigits(absl::StrCat(i));
    const std::string name = absl::StrCat("_ZN4mine", digits, "4cart", digits,
                                          i % 4 == 0 ? "Ev.cold" : "Ev");
    absl::StrAppend(&text, name, ":1:0\n 1: 1\n");
    if (i < 4000) absl::StrAppend(&names, i == 0 ? "" : "|", name);
  }
  Write("many", text);
  for (const std::string& pattern : {names, "^(" + names + ")$"}) {
    Write("flags", "--function=" + pattern);
    EXPECT_TRUE(Holds(
        Shell(R"(ulimit -v 150000; "$0" merge -j 1 many @flags -o few)").err,
        "2000 of 6000 functions"));
  }
}

TEST_F(Patterns, AListFindsTheContextsOfAFunctionAndItsGuid) {
  Write("list", "ore\nlamp.cold\n");
  for (const char* file : {"contexts", "contexts.md5"}) {
    EXPECT_EQ(Totals({file, "--function-list=list"}), "60 40 30 10 ");
    EXPECT_EQ(Totals({file, "--no-function-list=list"}), "50 20 ");
  }
}

TEST_F(Patterns, RefuseWhatLlvmRefuses) {
  REQUIRE_PROGRAM(kLlvm);
  for (const std::string pattern :
       {"ore|",  "|ore",   "ore||xx", "(|x)",     "(x|)",   "x)y",   "(x",
        "x**",   "x+?",    "x{1}{2}", "^*",       "*x",     "(+x)",  "x|*",
        "{1}",   "x{1",    "x{1,y}",  "x{256}",   "x{2,1}", "x{0}",  "x{0,0}",
        "x\\",   "\\1",    "[x",      "[]",       "[z-a]",  "[--x]", "[]-x]",
        "[[:x]", "x{1,,}", "[a-c-e]", "[[:ore:]]"}) {
    EXPECT_NE(Llvm(pattern).status, 0) << pattern;
    EXPECT_TRUE(Fails({"merge", "names", "--no-function=" + pattern},
                      "invalid pattern"))
        << pattern;
  }
  EXPECT_TRUE(Fails({"trim", "names", "--remove=ore|"}, "is empty"));
}

TEST_F(Patterns, RefuseWhatOtherDialectsReadDifferently) {
  for (const std::string pattern : {"ore\\w", "ore\\d", "\\bore", "(o)\\1",
                                    "[[:<:]]ore", "[[.hyphen.]]", "(^o)+re"}) {
    EXPECT_TRUE(
        Fails({"merge", "names", "--function=" + pattern}, "invalid pattern"))
        << pattern;
  }
}

TEST_F(Patterns, WholeNamesFindTheirGuids) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"ore", "60 50 40 30 "},
      {"^ore$", "40 "},
      {"cart", "50 "},
      {"^cart$", ""},
      {"mine:1 @ ore", "60 "},
      {"mine:2 @ ore", "50 "},
      {"^mine:2 @ ore$", ""},
      {"ore:3\\.1 @ cart", "50 "},
      {"^mine:2 @ ore:3.1 @ cart$", "50 "},
      {"lamp.cold", "10 "},
      {"^lamp\\.cold$", "10 "},
      {"absent", ""},
      {GuidDigits("pit"), "30 "},
      {"^" + GuidDigits("mine") + ":1 @ ore$", "60 "},
      {GuidDigits("ore").substr(0, 5), ""}};
  for (const auto& [pattern, totals] : cases) {
    for (const char* file : {"contexts", "contexts.md5"}) {
      EXPECT_EQ(Totals({file, "--function=" + pattern}), totals)
          << file << " " << pattern;
    }
  }
  EXPECT_EQ(Totals({"contexts.md5", "--no-function=ore"}), "20 10 ");
}

TEST_F(Patterns, ExpressionsAreRefusedOnGuids) {
  for (const std::string pattern : {"[0-9]$", "^ore", "ore|cart", "o.e", "."}) {
    for (const Words& words : {Words{"merge", "--function=" + pattern},
                               {"merge", "--no-function=" + pattern},
                               {"trim", "--remove=" + pattern}}) {
      EXPECT_TRUE(Fails(words + Words{"contexts.md5"}, "give a whole name"))
          << words[1];
    }
  }
}

TEST_F(Patterns, Md5SymbolsAreFoundByNameAndNotByTheirDigits) {
  const auto keeps_cold1 = [&](const std::string& pattern) {
    const std::string profile = FixturePath("llvm24/five.md5-symbols.ext");
    EXPECT_EQ(
        Slimprof({"trim", "--remove=" + pattern, profile, "-o", "cut"}).status,
        0);
    return Out({"show", "--show-prof-sym-list", "cut"})
               .find(GuidDigits("cold1")) != std::string::npos;
  };
  EXPECT_TRUE(keeps_cold1("^[^a-z]"));
  EXPECT_FALSE(keeps_cold1("^cold1$"));
}

}  // namespace
}  // namespace slimprof::test
