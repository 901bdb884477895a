// What holds of every command on seeded profiles of every kind and format.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"
#include "nlohmann/json.hpp"
#include "slimprof/backends/arena.h"
#include "slimprof/write.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

using Json = nlohmann::json;

struct Sums {
  uint64_t samples = 0;
  uint64_t calls = 0;
  uint64_t heads = 0;

  friend bool operator==(const Sums&, const Sums&) = default;
  friend Sums operator+(const Sums& a, const Sums& b) {
    return {a.samples + b.samples, a.calls + b.calls, a.heads + b.heads};
  }
  friend std::ostream& operator<<(std::ostream& out, const Sums& sums) {
    return out << sums.samples << " samples, " << sums.calls << " calls, "
               << sums.heads << " entries";
  }
};

uint64_t LastField(const std::string& text, char separator = ':') {
  return std::stoull(text.substr(text.rfind(separator) + 1));
}

Words Split(const std::string& text, const char* separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

// Adds up a text profile without the library's reader.
Sums SumsOf(const std::string& text) {
  Sums sums;
  for (const std::string& line : Split(text, "\n")) {
    const Words words = Split(line, " ");
    if (line[0] != ' ') {
      sums.heads += LastField(line);
    } else if (words[0][0] != '!' && words[1] != "vtables" &&
               !absl::StrContains(words[1], ":")) {
      sums.samples += std::stoull(words[1]);
      for (size_t i = 2; i < words.size(); ++i)
        sums.calls += LastField(words[i]);
    }
  }
  return sums;
}

struct Kind {
  const char* name;
  bool contexts = false;
  bool probes = false;
  bool md5 = false;
  bool empty = false;
};

const std::vector<Kind> kKinds = {
    {.name = "Plain"},
    {.name = "Contexts", .contexts = true},
    {.name = "Probes", .probes = true},
    {.name = "ProbeContexts", .contexts = true, .probes = true},
    {.name = "Md5", .md5 = true},
    {.name = "Md5Contexts", .contexts = true, .md5 = true},
    {.name = "Empty", .empty = true},
    {.name = "EmptyContexts", .contexts = true, .empty = true}};

// The flags of each format that holds this kind.
std::vector<Words> Formats(const Kind& kind) {
  std::vector<Words> formats = {{"--extbinary"},
                                {"--extbinary", "--compress-all-sections"}};
  if (!kind.empty) formats.push_back({"--text"});
  if (!kind.contexts) formats.push_back({"--extbinary", "--split-layout"});
  if (kind.contexts || kind.probes) return formats;
  formats.push_back({"--compbinary"});
  if (kind.md5) return formats;
  formats.push_back({"--binary"});
  for (const char* version : {"1", "2", "3"})
    formats.push_back({"--gcc", "--gcov-version", version});
  return formats;
}

class Properties : public CliTest, public testing::WithParamInterface<Kind> {
 protected:
  static constexpr int kSeeds = 2;

  // Writes a profile as extended binary, and returns the text that it is from.
  std::string Make(const std::string& path, const Kind& kind, Dice& dice,
                   int functions = 12, const std::string& scale = "1") const {
    if (kind.empty) {
      Write(path, Value(SerializeProfile(Value(Profile::Create(
                      ArenaBackend(), {.context_sensitive = kind.contexts})))));
      return "";
    }
    std::string text = RandomText(dice, {.contexts = kind.contexts,
                                         .probes = kind.probes,
                                         .functions = functions,
                                         .plausible = true});
    Write(path, Out({"merge", "--weighted-input=" + scale + ",-",
                     kind.md5 ? "--use-md5" : "--extbinary"},
                    text));
    return text;
  }

  // The same in a random format that keeps its kind.
  Sums MakeAny(const std::string& path, Dice& dice) const {
    const Sums sums = SumsOf(Make(path, kind_, dice));
    std::vector<Words> formats = Formats(kind_);
    if (!kind_.md5) std::erase(formats, Words{"--compbinary"});
    Write(path, Out(Words{"merge", path} + dice.Pick(formats)));
    return sums;
  }

  static Sums Written(const Words& words) {
    return SumsOf(Out(words + Words{"--text"}));
  }
  static Json Report(const Words& words) {
    return Json::parse(Out(words + Words{"--json"}));
  }

  static void ExpectShares(const Words& words) {
    SCOPED_TRACE(absl::StrJoin(words, " "));
    const ProgramResult result = Slimprof(words);
    ASSERT_EQ(result.status, 0) << result.err;
    // The table of `trim` is on standard error.
    for (const std::string& word : Split(result.out + result.err, " \n()")) {
      if (word.size() < 2 || !word.ends_with('%')) continue;
      const double percent = std::stod(word);
      ASSERT_TRUE(percent >= 0 && percent <= 100) << word << " in\n"
                                                  << result.out << result.err;
    }
  }
  static void ExpectJsonShares(const Words& words) {
    const Json leaves = Report(words).flatten();
    for (const auto& [path, value] : leaves.items()) {
      if (!path.ends_with("share") && !path.ends_with("similarity")) continue;
      ASSERT_TRUE(value.is_number() && value >= 0 && value <= 1)
          << absl::StrJoin(words, " ") << ": " << path << " is " << value;
    }
  }

  static void ExpectNoFault(const Words& words) {
    SCOPED_TRACE(absl::StrJoin(words, " "));
    const Json report = Json::parse(Out({"check", "--json", "-"}, Out(words)));
    std::set<std::string> advice = {"whole-file-load"};
    if (report.at("samples") == 0) advice.insert({"no-functions", "all-zero"});
    // Only extended binary has a place for the flag, and GCC's discriminators
    // do not prove it. An extract lacks it if the whole does.
    const bool may_lack_flag =
        words[0] == "extract"
            ? Out({"check", "--json", words[1]})
                      .find("unflagged-discriminators") != std::string::npos
            : std::ranges::count(words, "--extbinary") == 0;
    if (may_lack_flag || ReadFile(words[1]).starts_with("adcg")) {
      advice.insert("unflagged-discriminators");
    }
    // Some functions of the inputs have no entry count, and none is made up.
    if (std::ranges::count(words, "--gcc") != 0)
      advice.insert("gcc-no-entry-count");
    for (const Json& warning : report.at("warnings"))
      EXPECT_TRUE(advice.contains(warning.at("code"))) << warning;
  }

  const Kind kind_ = GetParam();
};

TEST_P(Properties, EveryFormatConservesCounts) {
  Dice dice(1);
  for (const Words& format : Formats(kind_)) {
    SCOPED_TRACE(absl::StrJoin(format, " "));
    const Sums a = MakeAny("a", dice);
    const Sums b = SumsOf(Make("b", kind_, dice));
    Out(Words{"merge", "a", "--weighted-input=2,b", "-o", "sum"} + format);
    EXPECT_EQ(Written({"merge", "sum"}), a + b + b);
  }
}

TEST_P(Properties, ReshapingConservesCounts) {
  Write("renames", "f0 f4\nf8 f4\nf12 new\n");
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Sums sums = MakeAny("a", dice);
    EXPECT_EQ(Written({"merge", "a", "--function=^f4$"}) +
                  Written({"merge", "a", "--no-function=^f4$"}),
              sums);
    EXPECT_EQ(Written({"trim", "a", "--drop-targets"}),
              (Sums{sums.samples, 0, sums.heads}));
    // Functions with other checksums cannot be joined.
    if (!kind_.probes) {
      EXPECT_EQ(Written({"merge", "a", "-r", "renames"}), sums);
    }
    if (!kind_.contexts) continue;
    for (const Words& words : std::vector<Words>{
             {"merge", "a", "--convert-sample-profile-layout=flat"},
             {"merge", "a", "--sample-merge-cold-context",
              "--profile-summary-cold-count=2000"},
             {"trim", "a", "--max-context-depth=2",
              "--collapse-recursion=2"}}) {
      EXPECT_EQ(Written(words), sums) << words[2];
    }
  }
}

TEST_P(Properties, ReportsCountEverySample) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const uint64_t a = MakeAny("a", dice).samples;
    const uint64_t b = MakeAny("b", dice).samples;
    EXPECT_EQ(Report({"info", "a"}).at("samples"), a);
    EXPECT_EQ(Report({"check", "a"}).at("samples"), a);
    const Json diff = Report({"diff", "a", "b"});
    EXPECT_EQ(diff.at("old_samples"), a);
    EXPECT_EQ(diff.at("new_samples"), b);
    const Json top = Report({"top", "a", "-n=0", "--by=own", "--inlined"});
    uint64_t ranked = 0;
    for (const Json& row : top.at("functions"))
      ranked += row.at("samples").get<uint64_t>();
    EXPECT_EQ(ranked, a);
    uint64_t folded = 0;
    for (const std::string& line : Split(Out({"top", "a", "--folded"}), "\n"))
      folded += LastField(line, ' ');
    EXPECT_EQ(folded, a);
  }
}

TEST_P(Properties, SharesAreFromNoneToAll) {
  Dice dice(2);
  // The larger weight makes single counts saturate, and the smaller their sums.
  for (const char* scale : {"1", "900000000000000", "90000000000000000"}) {
    SCOPED_TRACE(scale);
    Make("a", kind_, dice, 12, scale);
    Make("b", kind_, dice);
    Out({"merge", "a", "b", "-o", "b"});
    ExpectShares({"overlap", "a", "b", "--value-cutoff=0"});
    ExpectShares({"diff", "b", "a", "-n=0"});
    ExpectShares({"show", "a", "--all-functions=false", "--detailed-summary",
                  "--hot-func-list"});
    ExpectShares({"top", "a", "-n=0", "--inlined"});
    ExpectShares({"trim", "a", "--share=60%", "--max-targets=1", "-o", "part"});
    ExpectJsonShares({"diff", "a", "b", "-n=0"});
    ExpectJsonShares({"top", "a", "-n=0", "--by=own", "--inlined"});
  }
}

TEST_P(Properties, EveryPairGetsAnAnswerOrARefusal) {
  Dice dice(3);
  Make("a", kind_, dice, 2);
  for (const Kind& other : kKinds) {
    SCOPED_TRACE(other.name);
    Make("b", other, dice, 2);
    const bool alike =
        kind_.contexts == other.contexts && kind_.probes == other.probes;
    std::filesystem::remove("first");
    // The judge of the search passes only the first candidate that it saw.
    for (const Words& words : std::vector<Words>{
             {"merge", "a", "b"},
             {"overlap", "a", "b"},
             {"diff", "a", "b"},
             {"bisect", "a", "b", "--", "sh", "-c",
              R"([ -e first ] || cp "$0" first; cmp -s "$0" first)"}}) {
      const ProgramResult result = Slimprof(words);
      SCOPED_TRACE(words[0] + ": " + result.err);
      if (words[0] == "bisect" && kind_.empty && other.empty) {
        EXPECT_EQ(result.status, 1);
      } else if (alike ||
                 (result.status == 0 && (kind_.empty || other.empty))) {
        EXPECT_EQ(result.status, 0);
      } else {
        EXPECT_EQ(result.status, 1);
        EXPECT_TRUE(Holds(result.err, "kinds differ"));
      }
    }
  }
}

TEST_P(Properties, CheckFindsNoFaultInWhatWeWrite) {
  Dice dice(4);
  Write("functions", absl::StrCat("f0\nf4\n", RandomName(1), "\n"));
  const std::vector<Words> merges = {
      {"--weighted-input=3,a"},
      {"--convert-sample-profile-layout=flat"},
      {"--convert-sample-profile-layout=nest"},
      {"--no-function=^f4$"},
      {"--sample-trim-cold-context", "--profile-summary-cold-count=100"}};
  const std::vector<Words> trims = {{"--top=3"},
                                    {"--share=70%", "--max-targets=1"},
                                    {"--remove=^f4$", "--drop-identical=2"},
                                    {"--max-inline-depth=1", "--drop-targets"}};
  for (const Words& format : Formats(kind_)) {
    MakeAny("a", dice);
    ExpectNoFault(Words{"merge", "a"} + format);
    ExpectNoFault(Words{"merge", "a"} + dice.Pick(merges) + format);
    ExpectNoFault(Words{"trim", "a"} + dice.Pick(trims) + format);
    ExpectNoFault(Words{"extract", "a", "--functions-from=functions"} +
                  dice.Pick<Words>({{}, {"--use-md5"}}));
  }
  // A part of a part.
  Make("a", kind_, dice);
  Out({"trim", "a", "--top=6", "-o", "part"});
  for (const Words& flags : merges)
    ExpectNoFault(Words{"merge", "part", "--extbinary"} + flags);
  for (const Words& flags : trims)
    ExpectNoFault(Words{"trim", "part", "--extbinary"} + flags);
  ExpectNoFault({"merge", "a", "--extbinary", "--output-size-limit=1200"});
}

INSTANTIATE_TEST_SUITE_P(All, Properties, testing::ValuesIn(kKinds),
                         [](const auto& kind) { return kind.param.name; });

}  // namespace
}  // namespace slimprof::test
