// No command's output, warnings or status depend on its number of threads.
//
// The inputs are just large enough to be split: a task is 64 functions, a piece
// of text 1 MiB, a batch of output 16,384 entries and a group of inputs 64.

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/cli_test.h"
#include "nlohmann/json.hpp"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

// Spreads comments between the functions, since only bytes decide how text is
// cut. The result makes four pieces, and is quicker to read than samples.
std::string Padded(std::string_view text) {
  constexpr size_t kComments = 65;
  const std::string comment = std::string(size_t{1} << 16U, '#') + "\n";
  const size_t step = text.size() / kComments;
  std::string padded;
  for (size_t i = 0; i < kComments; ++i) {
    size_t end = std::min(step, text.size());
    while (end < text.size() && (text[end - 1] != '\n' || text[end] == ' '))
      ++end;
    padded.append(text.substr(0, end)).append(comment);
    text.remove_prefix(end);
  }
  return padded.append(text);
}

class ConcurrentCommands : public CliTest {
 protected:
  // With the file "out" after standard output, if the command makes one.
  static ProgramResult OnThreads(int threads, Words words) {
    std::filesystem::remove("out");
    words.insert(words.begin() + 1, absl::StrCat("-j=", threads));
    ProgramResult result = Slimprof(words);
    if (std::filesystem::exists("out")) result.out += ReadFile("out");
    return result;
  }

  // Returns the result on one thread.
  static ProgramResult ExpectOneResult(const Words& words, int status = 0) {
    SCOPED_TRACE(absl::StrJoin(words, " "));
    ProgramResult alone = OnThreads(1, words);
    EXPECT_EQ(alone.status, status) << alone.err;
    EXPECT_NE(status == 0 ? alone.out : alone.err, "");
    for (const int threads : {2, 3, 8}) {
      SCOPED_TRACE(absl::StrCat("-j ", threads));
      const ProgramResult result = OnThreads(threads, words);
      EXPECT_EQ(result.status, alone.status) << result.err;
      EXPECT_TRUE(SameBytes(result.out, alone.out));
      EXPECT_TRUE(SameBytes(result.err, alone.err));
    }
    return alone;
  }

  static void ExpectAllTenToRefuse(const std::string& bad,
                                   const std::string& good,
                                   const std::string& cause) {
    for (const Words& words :
         std::vector<Words>{{"merge", good, bad},
                            {"show", bad},
                            {"overlap", good, bad},
                            {"info", bad},
                            {"top", bad},
                            {"check", bad},
                            {"check", good, "--baseline", bad},
                            {"diff", bad, good},
                            {"trim", "--drop-targets", bad},
                            {"extract", "--functions-from=functions", bad},
                            {"bisect", good, bad, "--", "true"}}) {
      EXPECT_TRUE(Holds(ExpectOneResult(words, 1).err, cause)) << words[0];
    }
  }

  // The list for `extract`.
  void ListFunctions(int names, int step) const {
    std::string list;
    for (int name = 0; name < names; name += step)
      absl::StrAppend(&list, RandomName(name), "\n");
    Write("functions", list);
  }
};

struct ProfileKind {
  const char* name;
  bool contexts = false;
  bool probes = false;
  bool md5 = false;
};

// Makes "a.txt", the same as "a.ext", and the smaller "b.ext".
class ConcurrentKinds : public ConcurrentCommands,
                        public testing::WithParamInterface<ProfileKind> {
 protected:
  static constexpr int kNames = 4000;

  ConcurrentKinds() {
    // Each part repeats functions of the others, from another piece.
    text_ =
        Trouble(1) + Random(1, 1200) + Trouble(2) + Random(2, 300) + Trouble(3);
    Write("a.txt", Padded(text_));
    Out({"merge", "a.txt", "-o", "a.ext"});
    Out({"merge", Write("b.txt", Random(1, 300) + Random(3, 200) + Trouble(4)),
         "-o", "b.ext"});
  }

  std::string Function(const std::string& name, const std::string& count,
                       int checksum) const {
    return absl::StrCat(
        kind_.contexts ? "[" + name + "]" : name, ":", count, ":1\n 1: ", count,
        "\n",
        kind_.probes ? absl::StrCat(" !CFGChecksum: ", checksum, "\n") : "");
  }

  // A name, or in an MD5 profile a GUID.
  std::string Named(const char* name, int number) const {
    return kind_.md5 ? absl::StrCat(number, "00000000000") : name;
  }

  const ProfileKind kind_ = GetParam();
  std::string text_;

 private:
  std::string Random(int seed, int functions) const {
    Dice dice(seed);
    // A context has no inlinees, so it takes more to fill a batch.
    std::string text =
        RandomText(dice, {.contexts = kind_.contexts,
                          .probes = kind_.probes,
                          .attributes = kind_.contexts,
                          .functions = functions * (kind_.contexts ? 2 : 1),
                          .names = kNames});
    if (!kind_.md5) return text;
    return Out({"merge", "--text", "-"},
               Out({"merge", "--use-md5", "-"}, text));
  }

  // Counts that saturate, checksums that conflict, and two functions that are
  // not in name order, for a renaming to join.
  std::string Trouble(int part) const {
    return Function(Named("huge", 4), "9223372036854775808", 1) +
           Function(Named("stale", 3), "5", part) +
           Function(Named("zeta", 2), "7", 8) +
           Function(Named("alpha", 1), "5", 9);
  }
};

TEST_P(ConcurrentKinds, Merge) {
  const std::string warnings = ExpectOneResult({"merge", "a.txt", "b.ext"}).err;
  EXPECT_TRUE(Holds(warnings, Named("huge", 4)));
  if (kind_.probes) {
    EXPECT_TRUE(Holds(warnings, Named("stale", 3)));
  }
  ExpectOneResult({"merge", "--text", "b.ext", "--no-function=f8",
                   "--weighted-input=4000000000,a.ext"});
  ExpectOneResult({"merge", "b.ext", "--use-md5", "--compress-all-sections"});
  ExpectOneResult({"merge", "a.txt", "-r",
                   Write("renames", "zeta alpha\nf0 f4\nf8 f4\nf12 new\n")});
  ExpectOneResult({"merge", "a.txt", "--convert-sample-profile-layout=flat"});
  ExpectOneResult({"merge", "b.ext", "--output-size-limit=20000"});
  if (kind_.contexts) {
    ExpectOneResult({"merge", "b.ext", "--convert-sample-profile-layout=nest",
                     "--generate-merged-base-profiles"});
    ExpectOneResult({"merge", "a.ext", "--sample-merge-cold-context",
                     "--sample-trim-cold-context",
                     "--profile-summary-cold-count=3000"});
  } else if (kind_.md5) {
    ExpectOneResult({"merge", "a.ext", "--compbinary"});
  } else if (kind_.probes) {
    ExpectOneResult({"merge", "a.ext", "--split-layout"});
  } else {
    ExpectOneResult({"merge", "a.ext", "--binary"});
    ExpectOneResult({"merge", "a.ext", "--gcc"});
  }
}

TEST_P(ConcurrentKinds, Report) {
  ExpectOneResult({"show", "b.ext", "--detailed-summary", "--hot-func-list"});
  ExpectOneResult({"show", "b.ext", "--json"});
  ExpectOneResult({"overlap", "a.txt", "b.ext", "--value-cutoff=1"});
  ExpectOneResult({"diff", "b.ext", "a.ext", "--json", "-n=0"});
  ExpectOneResult({"info", "b.ext", "--json"});
  ExpectOneResult({"check", "a.txt", "--json"});
  ExpectOneResult({"top", "a.ext", "--json", "-n=0", "--by=own", "--inlined"});
  ExpectOneResult({"top", "b.ext", "--folded"});
  ExpectOneResult({"peek", "a.ext", "f4", "--json", "-n=0"});
}

TEST_P(ConcurrentKinds, Cut) {
  ExpectOneResult({"trim", "a.txt", "--top=900", "--remove=^f4$",
                   "--max-targets=1", "--max-inline-depth=2",
                   "--drop-identical=2"});
  if (kind_.contexts) {
    ExpectOneResult(
        {"trim", "b.ext", "--collapse-recursion=2", "--max-context-depth=1"});
  }
  ListFunctions(kNames, 2);
  ExpectOneResult({"extract", "b.ext", "--functions-from=functions"});

  // The judge records each candidate's checksum.
  const std::string culprit = Named("culprit", 5);
  Out({"merge", "b.ext",
       Write("more", Function(culprit, "424242", 1) +
                         Function(Named("bystander", 6), "3", 1)),
       "-o", "c.ext"});
  EXPECT_TRUE(Holds(
      ExpectOneResult({"bisect", "--text", "b.ext", "c.ext", "--", "sh", "-c",
                       R"(cksum <"$0" >>out; ! grep -q '^ 1: 424242$' "$0")"})
          .out,
      "fails alone:\n  " + culprit + "\n"));
}

INSTANTIATE_TEST_SUITE_P(
    All, ConcurrentKinds,
    testing::Values(ProfileKind{.name = "Plain"},
                    ProfileKind{
                        .name = "Contexts", .contexts = true, .probes = true},
                    ProfileKind{.name = "Probes", .probes = true},
                    ProfileKind{.name = "Md5", .md5 = true}),
    [](const auto& kind) { return kind.param.name; });

TEST_F(ConcurrentCommands, ReportTheFirstBadLine) {
  Dice dice(1);
  const std::string part = RandomText(dice, {.functions = 100, .names = 200});
  const std::string start = part + part;
  const std::string text =
      Padded(start + " 1: first\n" + start + " 1: second\n" + part);
  const auto line =
      1 + std::ranges::count(text.substr(0, text.find(" 1: first")), '\n');
  ListFunctions(200, 1);
  ExpectAllTenToRefuse(Write("bad", text), Write("good", part),
                       absl::StrCat("bad:", line, ":"));
}

TEST_F(ConcurrentCommands, ReportTheSameDamagedFunction) {
  Dice dice(2);
  Write("good", RandomText(dice, {.functions = 600, .names = 1000}));
  std::string bytes = Out({"merge", "good"});
  const auto info = nlohmann::json::parse(Out({"info", "--json", "-"}, bytes));
  for (const auto& section : info.at("sections")) {
    if (section.at("name") != "LBRProfileSection") continue;
    const size_t size = section.at("size");
    // No number is this long.
    for (size_t at = size / 7; at + 16 < size; at += size / 7)
      bytes.replace(section.at("offset").get<size_t>() + at, 16, 16, '\xff');
  }
  ListFunctions(1000, 1);
  ExpectAllTenToRefuse(Write("bad", bytes), "good", "bad: byte ");
}

TEST_F(ConcurrentCommands, ReadEveryEncoding) {
  Dice dice(3);
  Write("text", RandomText(dice, {.functions = 300, .names = 600}));
  Words inputs;
  for (const char* flag : {"--binary", "--compbinary", "--gcc",
                           "--compress-all-sections", "--split-layout"}) {
    inputs.push_back(Write(flag + 2, Out({"merge", flag, "text"})));
    ExpectOneResult({"check", "--json", inputs.back()});
  }
  ExpectOneResult(Words{"merge"} + inputs);
}

TEST_F(ConcurrentCommands, MergeManyInputs) {
  Dice dice(4);
  Words inputs;
  for (int i = 100; i < 240; ++i) {
    std::string text = RandomText(
        dice,
        {.probes = true, .functions = 3, .names = 300, .plausible = true});
    absl::StrAppend(&text, "stale:1:1\n !CFGChecksum: ", 1 + (i % 3), "\n",
                    "huge:1:1\n 1: 200000000000000000\n !CFGChecksum: 1\n");
    if (i % 30 == 0) text += " 1: damaged\n";
    if (i % 30 == 1) text = Out({"merge", "--use-md5", "-"}, text);
    inputs.push_back(Write(absl::StrCat("runs/", i), text));
  }
  ASSERT_EQ(Shell("gzip runs/1?5 && zstd -q --rm runs/2?5").status, 0);
  EXPECT_TRUE(Holds(ExpectOneResult({"merge", "runs"}, 1).err, "runs/"));
  const std::string warnings =
      ExpectOneResult({"merge", "runs", "--failure-mode=warn", "-r",
                       Write("renames", "f0 f4\nf8 f4\n")})
          .err;
  for (const char* part : {"runs/120", "runs/210", "stale", "huge"})
    EXPECT_TRUE(Holds(warnings, part));
}

}  // namespace
}  // namespace slimprof::test
