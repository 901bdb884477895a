// info, top, check, trim and diff. Expected figures are worked out from the
// fixtures.

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"
#include "slimprof/backends/sortedvec.h"
#include "slimprof/inspect.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kApp =
    "main:100:1\n"
    " 1: 10 _Z3fooi:6 bar:3 baz:1\n"
    " 2: _Z3fooi:90\n"
    "  1: 50\n"
    "  2: _Z3fooi:40\n"
    "   1: 40\n"
    "bar:70:3\n"
    " 1: 70\n"
    " 2: 0\n"
    "_Z3fooi:30:6\n"
    " 1: 30\n";

class Tools : public CliTest {
 protected:
  Tools() { Out({"merge", Write("app.txt", kApp), "-o", "app"}); }

  static Json JsonOf(const Words& words) {
    return Json::parse(Slimprof(words + Words{"--json"}).out);
  }
  static std::string Ranked(const Words& flags) {
    std::string ranked;
    const Json json = JsonOf(Words{"top"} + flags);
    for (const Json& row : json["functions"])
      absl::StrAppend(&ranked, row["name"].get<std::string>(), "=",
                      row["samples"].dump(), " ");
    return ranked;
  }
  std::string Codes(const std::string& bytes) const {
    std::string codes;
    const Json json = JsonOf({"check", Write("suspect", bytes)});
    for (const Json& warning : json["warnings"])
      codes += warning["code"].get<std::string>() + " ";
    return codes;
  }
  static std::string Trim(const Words& flags) {
    return Out(Words{"trim", "--text"} + flags);
  }
};

TEST_F(Tools, InfoCountsOnEveryFormat) {
  for (const char* format :
       {"--text", "--binary", "--compbinary", "--extbinary", "--gcc"}) {
    Out({"merge", "app", format, "-o", "converted"});
    Json info = JsonOf({"info", "converted"});
    EXPECT_EQ(info["size"], ReadFile("converted").size());
    const Json expected = {
        {"functions", 3},    {"inlinees", 2},     {"records", 6},
        {"zero_records", 1}, {"call_targets", 3}, {"max_inline_depth", 2},
        {"samples", 200},    {"max_count", 70},   {"hot_threshold", 10}};
    for (const auto& member : expected.items())
      EXPECT_EQ(info[member.key()], member.value()) << format << member.key();
  }
  EXPECT_TRUE(Holds(Out({"info", "app"}),
                    "Format              extended binary, version 103\n"));
}

TEST_F(Tools, TopRanksFourWays) {
  EXPECT_EQ(Ranked({"app"}), "main=100 bar=70 _Z3fooi=30 ");
  EXPECT_EQ(Ranked({"app", "--by=own"}), "bar=70 _Z3fooi=30 main=10 ");
  EXPECT_EQ(Ranked({"app", "--inlined", "-n=2"}),
            "_Z3fooi=120 main=100 ");  // The inner copy counts once.
  EXPECT_EQ(Ranked({"app", "--inlined", "--by=own"}),
            "_Z3fooi=120 bar=70 main=10 ");
  EXPECT_EQ(
      Ranked({Write("contexts", "[a:1 @ f]:4:0\n[b:1 @ f]:4:0\n[a]:5:0\n")}),
      "f=8 a=5 ");
}

TEST_F(Tools, TopDemanglesAndFits) {
  EXPECT_EQ(Out({"top", "app"}),
            "  Total   Share  Function\n    100  50.00%  main\n     70  35.00% "
            " bar\n     30  15.00%  foo(int)\n");
  Write("long", "_ZN9telescope6mirror6polishEv.llvm.7:1:0\n");
  EXPECT_TRUE(Out({"top", "long"})
                  .ends_with("  telescope::mirror::polish() [.llvm.7]\n"));
  EXPECT_TRUE(Out({"top", "long", "--width=30"})
                  .ends_with("      1 100.00%  telescope:...\n"));
}

TEST_F(Tools, TopFoldsStacks) {
  EXPECT_EQ(Out({"top", "--folded", "app"}),
            "foo(int) 30\nbar 70\nmain 10\nmain;foo(int) "
            "50\nmain;foo(int);foo(int) 40\n");
  Write("contexts", "[m:1 @ a;b]:4:0\n 1: 4\n[m:2 @ a;b]:3:0\n 1: 3\n");
  EXPECT_EQ(Out({"top", "--folded", "contexts"}), "m;a:b 7\n");
}

TEST_F(Tools, NamesStayData) {
  Write("odd", "a\x1b[2J\xc2\x9b\xff\"%s:5:0\n 40000: 5\n");
  for (const Words& words : {Words{"top", "odd"},
                             {"top", "--folded", "odd"},
                             {"diff", "app", "odd"},
                             {"check", "odd"},
                             {"top", "--json", "odd"},
                             {"diff", "--json", "app", "odd"},
                             {"check", "--json", "odd"}}) {
    const ProgramResult result = Slimprof(words);
    EXPECT_EQ((result.out + result.err).find_first_of("\x1b\x9b\xff"),
              std::string::npos)
        << result.out;
    EXPECT_TRUE(Holds(result.out + result.err, "%s"));
  }
  EXPECT_EQ(JsonOf({"top", "odd"})["functions"][0]["name"],
            "a\x1b[2J\xc2\x9b\xef\xbf\xbd\"%s");
}

TEST_F(Tools, NamesAreEscapedOnATerminal) {
  REQUIRE_PROGRAM("script");
  Write("odd", "a\x1b[2J:5:0\n 1: 5\n");
  for (const char* words :
       {"show odd --topn=1", "show --json odd",
        "overlap odd odd --value-cutoff=0", "merge --text odd"}) {
    const std::string screen =
        Shell(absl::StrCat(R"(script -qec "$0 )", words, "\" /dev/null")).out;
    EXPECT_EQ(screen.find('\x1b'), std::string::npos) << words;
    EXPECT_TRUE(Holds(screen, "[2J"));
  }
  EXPECT_TRUE(Holds(Shell(R"(script -qec "$0 merge odd" /dev/null)").out,
                    "would go to the terminal"));
}

TEST_F(Tools, ProgressShowsOnATerminalAfterASecond) {
  REQUIRE_PROGRAM("script");
  EXPECT_EQ(Shell(R"(script -qec "$0 merge app -o out" /dev/null)").out, "");
  EXPECT_TRUE(Holds(
      Shell(R"(script -qec "(sleep 2; cat app) | $0 merge - -o out" /dev/null)")
          .out,
      "%\x1b[K"));
}

TEST_F(Tools, CheckWarnsOfEachSuspicion) {
  const auto extended = [&](const std::string& text, const Words& flags = {}) {
    return Out(Words{"merge", Write("in", text)} + flags);
  };
  EXPECT_EQ(Codes(ReadFile("app")), "");
  EXPECT_EQ(Codes(kApp), "whole-file-load ");
  EXPECT_EQ(Codes(extended(kApp, {"--binary"})), "whole-file-load ");
  EXPECT_EQ(Codes(extended(kApp, {"--function=none"})), "no-functions ");
  EXPECT_EQ(Codes(extended("f:9:9\n 1: 0\n")), "all-zero ");
  EXPECT_EQ(Codes(extended("f:1:1\n 65533: i:1\n  1: 1\n")), "");
  EXPECT_EQ(Codes(extended("caf\xc3\xa9:1:1\n 1: 1\n")), "");
  for (const char* name :
       {"caf\xe9", "\xed\xa0\x80", "\xc0\x80", "cut\xe2\x82"}) {
    EXPECT_EQ(Codes(extended(absl::StrCat("f:1:1\n 1: 1 ", name, ":1\n"))),
              "not-utf8 ");
  }
  EXPECT_EQ(Codes(extended("f:1:1\n 1.1048577: 1\n", {"--profile-isfs=false"})),
            "unflagged-discriminators ");
  EXPECT_EQ(Codes(extended("f:1:1\n 1.1048577: 1\n", {"--profile-isfs"})), "");
  EXPECT_EQ(Codes(extended("[a:1 @ f]:4:0\n 1: 4\n[b:1 @ f]:4:0\n 1: 4\n",
                           {"--profile-summary-contextless=0"})),
            "");
  std::string stale = ReadFile("app");
  ++stale[JsonOf({"info", "app"})["sections"][0]["offset"].get<size_t>()];
  EXPECT_EQ(Codes(stale), "summary-mismatch ");
}

TEST_F(Tools, CheckTellsClangsLimitsFromGccs) {
  const auto codes = [&](const char* text, const char* format) {
    return Codes(Out({"merge", Write("in", text), format}));
  };
  EXPECT_EQ(codes("f:1:1\n 1: 4294967295 g:4294967295\n", "--extbinary"), "");
  for (const char* text :
       {"f:1:1\n 1: 4294967296\n", "f:1:1\n 1: i:1\n  1: 1 g:4294967296\n"}) {
    EXPECT_EQ(codes(text, "--extbinary"), "large-counts ");
    EXPECT_EQ(codes(text, "--gcc"), "");
  }
  const char* wide = "f:1:1\n 1.8193: 1\n";
  EXPECT_EQ(codes(wide, "--gcc"), "");
  EXPECT_EQ(Codes(wide), "unflagged-discriminators whole-file-load ");
  EXPECT_EQ(codes(wide, "--extbinary"), "");  // The cure that check gives.
}

TEST_F(Tools, CheckFindsAnEmptyNameAnywhere) {
  EXPECT_EQ(Codes("[m:1 @ :2 @ f]:1:1\n 1: 1\n"),
            "empty-name whole-file-load ");
  for (const char* text :
       {"@:1:1\n 1: 1\n", "f:1:1\n 1: 1 @:1\n", "f:1:1\n 1: @:1\n  1: 1\n"}) {
    std::string bytes = Out({"merge", "--binary", Write("in", text)});
    bytes.erase(bytes.find(std::string("@\0", 2)), 1);
    EXPECT_EQ(Codes(bytes), "empty-name whole-file-load ") << text;
  }
}

TEST_F(Tools, CheckFindsLinesThatNoCompilerLooksFor) {
  Profile profile = Parse("f:1:1\n 65535: 1\n", SortedVecBackend());
  EXPECT_TRUE(Value(CheckProfile(profile, std::nullopt)).suspicions.empty());
  Value(profile.Edit("f")).AddSamples({.line = 65536}, 1);
  const CheckReport report = Value(CheckProfile(profile, std::nullopt));
  ASSERT_EQ(report.suspicions.size(), 1U);
  EXPECT_EQ(report.suspicions[0].code, "wrapped-lines");
}

TEST_F(Tools, CheckAdvisesOnDecimalGuids) {
  Out({"merge", "app", "--use-md5", "-o", "md5"});
  const std::string text = Text({"md5"});
  EXPECT_EQ(Codes(text), "whole-file-load ");
  EXPECT_TRUE(Holds(Warnings({"check", Write("text", text)}), "decimal"));
  EXPECT_FALSE(Holds(Warnings({"check", "app.txt"}), "decimal"));
  EXPECT_EQ(Codes(Out({"merge", "text"})), "");
  REQUIRE_PROGRAM("llvm-profdata-22");
  Write("flat", "15822663052811949562:1:1\n 1: 1\n");
  EXPECT_EQ(Codes(LlvmMerge({"--extbinary", "flat"})), "decimal-guids ");
}

TEST_F(Tools, CheckAcceptsOnlyASummaryThatFitsAWhole) {
  const std::string whole = "f:50:9\n 1: 50\ng:40:8\n 1: 40\nh:5:1\n 1: 5\n";
  Write("list", "f\ng\n");
  Out({"extract", Write("in", whole), "--functions-from=list", "-o", "part"});
  EXPECT_EQ(JsonOf({"info", "part"})["hot_threshold"], 5);
  EXPECT_EQ(Codes(ReadFile("part")), "");
  // The summary begins with five numbers, here of a byte each: the total, the
  // largest count and head count, and the numbers of blocks and of functions.
  const size_t start = JsonOf({"info", "part"})["sections"][0]["offset"];
  for (size_t field = 0; field < 5; ++field) {
    std::string bytes = ReadFile("part");
    bytes[start + field] = 1;
    EXPECT_EQ(Codes(bytes), "summary-mismatch ") << field;
  }
}

TEST_F(Tools, CheckGivesTheFirstExampleByName) {
  Write("in",
        "z\xff:1:1\n 1.9000: 1\nb\xff:1:1\n 2.9000: 1\n 3.9000: 1\n"
        "m\xff:1:1\n 4.9000: 1\n");
  const std::string warnings = Warnings({"check", "in"});
  EXPECT_TRUE(Holds(warnings, ": 4, such as 2.9000 in \"b"));
  EXPECT_TRUE(Holds(warnings, "UTF-8: 3, such as \"b"));
}

TEST_F(Tools, CheckPassesTheAndroidCorpus) {
  REQUIRE_CORPUS("profiles");
  const std::vector<std::string> paths = CorpusFiles("profiles/android");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    if (std::filesystem::file_size(path) > 200000) continue;  // For speed.
    EXPECT_EQ(Slimprof({"check", "--strict", path}).err, "");
  }
}

TEST_F(Tools, CheckIsAGate) {
  EXPECT_EQ(Out({"check", "app", "--strict", "--min-functions=3",
                 "--min-samples=200"}),
            "app: ok, 3 functions, 200 samples, 0 warnings\n");
  EXPECT_TRUE(Fails({"check", "app", "--min-functions=4"},
                    "3 functions, but --min-functions is 4"));
  EXPECT_TRUE(Fails({"check", "app", "--min-samples=201"}, "200 samples"));
  EXPECT_TRUE(Fails({"check", "app.txt", "--strict"}, "--strict"));
  EXPECT_TRUE(
      Fails({"check", Write("cut", ReadFile("app").substr(0, 300))}, "cut: "));
  for (const Words& words :
       {Words{"check", "cut"}, {"check", "app.txt", "--strict"}}) {
    EXPECT_EQ(JsonOf(words)["ok"], false);
    EXPECT_EQ(Slimprof(words + Words{"--json"}).status, 1);
  }
}

TEST_F(Tools, TrimKeepsTheHottest) {
  const std::string app = kApp;
  EXPECT_EQ(Trim({"app", "--top=2"}), app.substr(0, app.find("_Z3fooi:30")));
  EXPECT_EQ(Trim({"app", "--share=85%"}), Trim({"app", "--top=2"}));
  EXPECT_EQ(Trim({"app", "--share=0.851"}), app);
  EXPECT_EQ(Trim({"app", "--top=1", "--max-inline-depth=0"}),
            "bar:70:3\n 1: 70\n 2: 0\n");
  EXPECT_TRUE(Fails({"trim", "app", "--share=85"}, "not a share"));
}

TEST_F(Tools, TrimKeepsTotalsConsistent) {
  EXPECT_TRUE(
      Holds(Trim({"app", "--max-inline-depth=1", "--max-targets=2"}),
            "main:60:1\n 1: 10 _Z3fooi:6 bar:3\n 2: _Z3fooi:50\n  1: 50\n_Z3"));
  EXPECT_TRUE(
      Holds(Trim({"app", "--drop-targets"}), "main:100:1\n 1: 10\n 2:"));
  const ProgramResult removed =
      Slimprof({"trim", "--text", "app", "--remove=foo", "--remove=^baz$"});
  EXPECT_EQ(removed.out, "bar:70:3\n 1: 70\n 2: 0\nmain:10:1\n 1: 10 bar:3\n");
  EXPECT_TRUE(Holds(
      removed.err,
      "Samples                  200             80            120   60.00%"));
  EXPECT_TRUE(Holds(removed.err, "0 identical, 1 by name, 0 cold"));
}

TEST_F(Tools, TrimDropsIdenticalBodies) {
  Write("folded",
        "d:6:0\n 1: 6\na:5:0\n 1: 5\nb:5:1\n 1: 5\nc:5:0\n 1: "
        "5\nx:0:0\ny:0:0\nz:0:0\n");
  EXPECT_EQ(Trim({"folded", "--drop-identical=3"}),
            "d:6:0\n 1: 6\nx:0:0\ny:0:0\nz:0:0\n");
  EXPECT_EQ(Trim({"folded", "--drop-identical=4"}), ReadFile("folded"));
}

TEST_F(Tools, TrimWorksOnContexts) {
  Write("contexts", "[m:1 @ f:2 @ g]:4:0\n[n:1 @ f:2 @ g]:3:0\n[n]:1:0\n");
  EXPECT_EQ(Trim({"contexts", "--remove=^f$"}), "[n]:1:0\n");
  EXPECT_EQ(Trim({"contexts", "--max-context-depth=2"}),
            "[f:2 @ g]:7:0\n[n]:1:0\n");
}

TEST_F(Tools, InfoListsUniqueSuffixesOnlyIfTheFileHasThem) {
  Write("plain", kPlain);
  Write("unique", "f.__uniq.1:1:1\n 1: 1\n");
  for (const char* format : {"--text", "--binary", "--extbinary", "--gcc"}) {
    Out({"merge", "plain", format, "-o", "file"});
    EXPECT_EQ(JsonOf({"info", "file"})["flags"].dump(), "[]") << format;
    Out({"merge", "unique", format, "-o", "file"});
    EXPECT_EQ(JsonOf({"info", "file"})["flags"].dump(),
              R"(["unique-suffixes"])")
        << format;
  }
  Out({"merge", "plain", "--compbinary", "-o", "file"});
  EXPECT_EQ(JsonOf({"info", "file"})["flags"].dump(), R"(["md5"])");
}

TEST_F(Tools, DiffGoesByShare) {
  Write("old",
        "up:10:0\n 1: 10\ndown:50:0\n 1: 50\nsame:30:0\n 1: 30\ngone:10:0\n 1: "
        "10\n");
  Write("new",
        "up:400:0\n 1: 400\ndown:100:0\n 1: 100\nsame:300:0\n 1: "
        "300\nfresh:200:0\n 1: 200\n");
  Json diff = JsonOf({"diff", "old", "new"});
  for (const auto& [group, name] : {std::pair("hotter", "up"),
                                    {"colder", "down"},
                                    {"appeared", "fresh"},
                                    {"vanished", "gone"}}) {
    ASSERT_EQ(diff[group].size(), 1U) << group;
    EXPECT_EQ(diff[group][0]["name"], name);
  }
  EXPECT_NEAR(diff["similarity"], (0.7 * 0.25) + (0.6 * 0.3) + 0.3, 1e-9);
  EXPECT_TRUE(
      Holds(Out({"diff", "old", "new"}), "  10.000%  40.000%  +30.000  up\n"));
}

}  // namespace
}  // namespace slimprof::test
