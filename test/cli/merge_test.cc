// Where merge, show and overlap do better than llvm-profdata.

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"
#include "support/llvm_output.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

constexpr const char* kProbed = "f:10:1\n 1: 10\n !CFGChecksum: 7\n";
constexpr const char* kDoubled = "f:60:2\n 1: 20 g:14\n 2: i:40\n  1: 40\n";

using Merge = CliTest;

TEST_F(Merge, ReadsCompressedFilesAndPipes) {
  Out({"merge", Write("a", kNested), "-o", "a.ext"});
  for (const char* packer : {"gzip", "bzip2", "xz", "zstd"}) {
    REQUIRE_PROGRAM(packer);
    for (const char* file : {"a", "a.ext"}) {
      const std::string packed = RunProgram({packer, "-c", file}).out;
      EXPECT_EQ(Text({Write("packed", packed)}), kNested);
      EXPECT_EQ(Out({"merge", "--text", "-"}, packed), kNested);
      EXPECT_TRUE(
          Fails({"merge", Write("cut", packed.substr(0, packed.size() - 9))},
                "cut: cannot decompress"));
    }
  }
  EXPECT_EQ(
      Shell(R"("$0" merge <(cat a.ext) a | "$0" merge --text /dev/stdin)").out,
      kDoubled);
  EXPECT_EQ(
      Shell(
          R"(echo -n x >out; "$0" merge a >>out; tail -c +2 out | "$0" merge --text -)")
          .out,
      kNested);
  EXPECT_TRUE(Fails({"merge", "-", "-"}, "only once"));
}

TEST_F(Merge, CompressesFastForLlvmToRead) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  // Its sections have several pieces.
  std::string text;
  for (int i = 0; i < 40000; ++i)
    text += absl::StrCat("function_with_a_long_name_", i, ":", i, ":1\n 1: ", i,
                         "\n");
  const std::string plain = Out({"merge", Write("in", text)});
  const std::string fast = Out({"merge", "--compress-fast", "in"});
  EXPECT_LT(fast.size(), plain.size() / 2);
  EXPECT_TRUE(
      SameBytes(LlvmMerge({"--extbinary", Write("fast", fast)}), plain));
  EXPECT_TRUE(Holds(Warnings({"merge", "--compress-fast", "--text", "in"}),
                    "--compress-fast is ignored"));
  Out({"trim", "--top=1", "--compress-fast", "in", "-o", "top"});
  EXPECT_TRUE(
      Holds(Out({"show", "--show-sec-info-only", "top"}), "{compressed}"));
}

TEST_F(Merge, ChecksGzipsChecksum) {
  std::string packed = RunProgram({"gzip"}, kNested).out;
  EXPECT_EQ(Text({Write("two", packed + packed)}), kDoubled);
  packed[packed.size() - 6] ^= 1;
  EXPECT_TRUE(Fails({"merge", Write("bad", packed)}, "checksum"));
}

TEST_F(Merge, KeepsFlagsAndSymbols) {
  Write("a", kPlain);
  Out({"merge", "a", "--profile-isfs", "--gen-partial-profile",
       "--prof-sym-list", Write("symbols", "s\n"), "-o", "flags"});
  EXPECT_EQ(Out({"merge", "flags"}), ReadFile("flags"));
  const auto flags_of = [](const Words& words) {
    return nlohmann::json::parse(Out({"info", "--json", "-"},
                                     Out(Words{"merge"} + words)))["flags"]
        .dump();
  };
  EXPECT_EQ(flags_of({"flags", "flags"}), R"(["flow-sensitive","partial"])");
  EXPECT_EQ(flags_of({"flags", "--gen-partial-profile=false"}),
            R"(["flow-sensitive"])");
  for (const Words& order : {Words{"flags", "a"}, Words{"a", "flags"}}) {
    EXPECT_EQ(flags_of(order), R"(["flow-sensitive"])");
    EXPECT_TRUE(Holds(Warnings(Words{"merge"} + order), "flow-sensitive"));
  }
  const std::string warning = Warnings({"merge", "--text", "flags"});
  EXPECT_EQ(std::ranges::count(warning, '\n'), 1);
  for (const char* lost : {"flow-sensitive", "partial", "symbol list"})
    EXPECT_TRUE(Holds(warning, lost));
}

TEST_F(Merge, KeepsThePreinlinedFlagUnderALaterText) {
  Out({"merge", Write("a", "f:1:1\n !Attributes: 2\n"), "-o", "a"});
  Out({"merge", "a", Write("b", "g:1:0\n"), "-o", "sum"});
  EXPECT_EQ(Text({"sum"}), "f:1:1\n !Attributes: 2\ng:1:0\n");
}

TEST_F(Merge, RefusesMixedKindsInEitherOrder) {
  Out({"merge", Write("plain", kPlain), "-o", "plain"});
  for (const char* other : {kContexts, kProbed}) {
    Out({"merge", Write("other", other), "-o", "other"});
    EXPECT_TRUE(Fails({"merge", "plain", "other"}, "kinds differ"));
    EXPECT_TRUE(Fails({"merge", "other", "plain", "--failure-mode=warn"},
                      "kinds differ"));
  }
}

TEST_F(Merge, TakesANameAndItsGuidForOne) {
  Out({"merge", "--use-md5", Write("a", kNested), "-o", "md5"});
  const auto merged = [&](const Words& words) {
    return Text({Write("merged", Out(Words{"merge"} + words))});
  };
  const std::string digits = Text({"md5"});
  EXPECT_EQ(merged({"md5"}), digits);
  EXPECT_TRUE(
      Holds(Out({"show", "merged", "--show-sec-info-only"}), "fixlenmd5"));
  const std::string doubled = merged({"--use-md5", Write("doubled", kDoubled)});
  EXPECT_EQ(merged({"md5", "a"}), doubled);
  EXPECT_EQ(merged({"a", "md5"}), doubled);
  EXPECT_EQ(merged({"--use-md5", Write("digits", digits)}), digits);
  EXPECT_TRUE(Holds(Out({"overlap", "a", "md5"}), "similarity: 100.000%"));
  EXPECT_TRUE(
      Holds(Out({"show", "md5", "--function=f"}), ": 30, 1, 1 sampled lines"));
}

TEST_F(Merge, RenamesAndChangesNothingElse) {
  Write("map",
        "\xef\xbb\xbf"
        "f h\r\n");
  EXPECT_EQ(Text({"-r", "map", Write("a", kContexts)}),
            "[m]:20:2\n 1: 20 h:3\n[m:1 @ h]:10:1\n 1: 10\n");
  const std::string body =
      ":1:1\n 1: 1\n 1: vtables V:2 \n !CFGChecksum: 7\n !Attributes: 1\n";
  EXPECT_EQ(Text({"-r", "map", Write("a", "f" + body)}), "h" + body);
  EXPECT_TRUE(
      Fails({"merge", "a", "-r", Write("map", "# rules\nf g h\n")}, "map:2:"));
}

TEST_F(Merge, WarnsOfConflictsAndSaturation) {
  const ProgramResult conflict =
      Slimprof({"merge", "--text", Write("a", kProbed),
                Write("b", "f:5:0\n 1: 5\n !CFGChecksum: 8\n")});
  EXPECT_EQ(conflict.out, kProbed);
  EXPECT_TRUE(Holds(conflict.err, "warning: b: f: Function hash mismatch"));
  const ProgramResult overflow =
      Slimprof({"merge", "--text",
                "--weighted-input=18446744073709551615," + Write("c", kPlain)});
  EXPECT_EQ(overflow.out,
            "f:18446744073709551615:18446744073709551615\n 1: "
            "18446744073709551615\n");
  EXPECT_TRUE(Holds(overflow.err, "warning: c: f: Counter overflow"));
}

TEST_F(Merge, StrictMakesAWarningAFailureWithNoOutput) {
  Write("a", kProbed);
  Write("b", "f:5:0\n 1: 5\n !CFGChecksum: 8\n");
  EXPECT_TRUE(Fails({"merge", "--strict", "--text", "a", "b"}, "--strict"));
  EXPECT_TRUE(Fails({"merge", "--strict", "a", "b", "-o", "a"}, "--strict"));
  EXPECT_TRUE(
      Fails({"merge", "--strict", "--text", "--use-md5", "a"}, "--use-md5"));
  EXPECT_EQ(Text({"--strict", "a"}), kProbed);
}

TEST_F(Merge, SkipsAllOfABadInput) {
  Out({"merge", Write("two", "big:99:0\n 1: 99\nsmall:1:0\n 1: 1\n"), "-o",
       "two"});
  std::string damaged = ReadFile("two");
  damaged[damaged.find(std::string("\1\0\1\0\0", 5), 300) + 4] =
      9;  // In the second function.
  Write("good", kPlain);
  for (const std::string& bytes :
       {std::string("g:10:1\n 1: 1\n x\n"), damaged, std::string()}) {
    Write("bad", bytes);
    EXPECT_TRUE(Fails({"merge", "good", "bad"}, "bad:"));
    for (const char* mode : {"--failure-mode=warn", "--failure-mode=all"}) {
      EXPECT_EQ(Text({mode, "bad", "good"}), kPlain);
      EXPECT_TRUE(Fails({"merge", mode, "bad"}, "warning: bad:"));
    }
  }
}

TEST_F(Merge, LeavesTheOutputAloneOnFailure) {
  Write("a", kContexts);
  Write("out", "old");
  for (const char* flag :
       {"--gcc", "--binary", "--split-layout", "--prof-sym-list=missing",
        "--output-size-limit=1"}) {
    EXPECT_TRUE(Fails({"merge", "a", flag, "-o", "out"}, "error: ")) << flag;
  }
  EXPECT_TRUE(Fails({"merge", "a", "--sample-merge-cold-context",
                     "--sample-frame-depth-for-cold-context=0", "-o", "out"},
                    "frame"));
  EXPECT_TRUE(Fails({"show", "a", "-o", "./a"}, "replace its input"));
  EXPECT_TRUE(Fails({"overlap", "a", "a", "-o", "a"}, "replace its input"));
  EXPECT_EQ(Shell("ls -A; cat out a").out,
            std::string("a\nout\nold") + kContexts);
}

TEST_F(Merge, DoesNotCountItsOwnOutputInADirectory) {
  std::filesystem::create_directory("runs");
  Write("runs/a", kPlain);
  for (int i = 0; i < 2; ++i)
    Out({"merge", "--text", "runs", "-o", "runs/out"});
  EXPECT_EQ(ReadFile("runs/out"), kPlain);
}

TEST_F(Merge, SaysWhatItDropsOrLacks) {
  Write("a", "big:99:0\n 1: 99\nsmall:1:0\n");
  EXPECT_TRUE(
      Holds(Warnings({"merge", "--text", "a", "--output-size-limit=20"}),
            "dropped the 1 coldest of 2"));
  EXPECT_TRUE(Holds(Warnings({"merge", "--text", "a", "--function=none"}),
                    "warning: "));
}

TEST_F(Merge, ReadsListsAsPeopleSaveThem) {
  Write("a", kNested);
  EXPECT_EQ(Text({"-f", Write("list",
                              "\xef\xbb\xbf"
                              "a\r\n  \r\n1,a")}),
            kDoubled);
  EXPECT_EQ(Text({"@" + Write("flags",
                              "\xef\xbb\xbf"
                              "a\r\n'a'\r\n")}),
            kDoubled);
  EXPECT_TRUE(
      Fails({"merge", "-f", Write("list", "a\ra\r")}, "list:1: a bare CR"));
  EXPECT_TRUE(Fails({"merge", "-f",
                     Write("list", std::string("\xff\xfe"
                                               "a\0",
                                               4))},
                    "UTF-16"));
  EXPECT_TRUE(Fails({"merge", "-f", Write("list", "a\nx,a\n")}, "list:2:"));
  EXPECT_TRUE(
      Fails({"merge", "@" + Write("loop", "@loop")}, "includes itself"));
}

TEST_F(Merge, TakesMoreInputsThanItMayOpen) {
  std::filesystem::create_directory("runs");
  for (int i = 0; i < 300; ++i) Write(absl::StrCat("runs/", i), kPlain);
  EXPECT_EQ(Shell(R"(ulimit -n 16; "$0" merge --text runs)").out,
            "f:3000:300\n 1: 3000\n");
}

TEST_F(Merge, ConcurrentRunsGiveTheSameBytesAndWarnings) {
  Dice dice(5);
  Words inputs;
  for (int i = 0; i < 150; ++i) {
    const std::string text =
        RandomText(dice, {.contexts = true, .probes = true, .functions = 30});
    inputs.push_back(Write(
        absl::StrCat(i),
        absl::StrCat(text, "[clash]:1:1\n !CFGChecksum: ", 1 + (i % 3), "\n")));
  }
  const ProgramResult alone = Slimprof(Words{"merge", "-j=1"} + inputs);
  const ProgramResult threaded = Slimprof(Words{"merge", "-j=6"} + inputs);
  EXPECT_EQ(threaded.status, 0);
  EXPECT_TRUE(SameBytes(threaded.out, alone.out));
  EXPECT_EQ(threaded.err, alone.err);
  // Two inputs in three clash, and the last line is about large counts.
  EXPECT_EQ(std::ranges::count(alone.err, '\n'), 2);
  EXPECT_TRUE(Holds(alone.err, "1: clash: Function hash mismatch"));
  EXPECT_TRUE(Holds(alone.err, "--scale"));
}

using Show = CliTest;

TEST_F(Show, FindsContextsAndRefusesUnknownNames) {
  Write("a", kContexts);
  for (const char* flag : {"--function=f", "--function=m:1 @ f"}) {
    EXPECT_TRUE(
        Out({"show", "a", flag})
            .starts_with("Function: m:1 @ f: 10, 1, 1 sampled lines\n"));
  }
  EXPECT_TRUE(Fails({"show", "a", "--function=g"}, "no function \"g\""));
}

TEST_F(Show, PrintsListsAloneAndHonoursThresholds) {
  const std::string header =
      " Total sample (%)       Max sample        Entry sample    Function "
      "name\n";
  Write("a", "g:20:0\n 1: 20\nf:10:1\n 1: 10\n");
  EXPECT_EQ(
      Out({"show", "-", "--all-functions=false", "--topn=1",
           "--profile-summary-hot-count=15"},
          ReadFile("a")),
      "1 out of 2 functions with profile (50.00%) are considered hot functions "
      "(max sample >= 15).\n"
      "20 out of 30 profile counts (66.67%) are from hot functions.\n" +
          header +
          " 20 (66.67%)            20                20              g\n");
  EXPECT_EQ(Out({"show", "a", "--all-functions=0", "--show-prof-sym-list"}),
            "======== Dump profile symbol list ========\n");
  EXPECT_TRUE(Out({"show", "a", "--detailed-summary",
                   "--detailed-summary-cutoffs=500000"})
                  .ends_with("summary:\n1 blocks (50.00%) with count >= 20 "
                             "account for 50% of the total counts.\n"));
}

TEST_F(Show, JsonHasContextsChecksumsAndVtables) {
  Write("a", "[m:1 @ f]:10:1\n 3: vtables V:3\n !CFGChecksum: 7\n");
  EXPECT_EQ(nlohmann::json::parse(Out({"show", "--json", "a"})),
            nlohmann::json::parse(R"([{
      "name": "f", "context": "m:1 @ f", "total": 10, "head": 1, "checksum": 7,
      "vtables": [{"line": 3, "types": [{"vtable": "V", "samples": 3}]}]}])"));
  EXPECT_TRUE(Holds(Out({"show", "a"}), "  3: vtables: V:3 \n"));
  EXPECT_TRUE(Fails({"show", "--json", "--topn=1", "a"}, "JSON"));
}

TEST_F(Show, OverlapNeverPrintsNanOrAborts) {
  Write("a", kPlain);
  EXPECT_TRUE(
      Holds(Out({"overlap", "a", "a", "--profile-summary-hot-count=99"}),
            "Hot-function overlap: 0.000%"));
  EXPECT_TRUE(
      Fails({"overlap", "a", "a", "--profile-summary-cutoff-hot=1000000"},
            "1000000"));
}

TEST_F(CliTest, EveryCommandHasHelpWithExamples) {
  for (const std::string command :
       {"merge", "show", "overlap", "info", "top", "check", "trim", "extract",
        "diff", "bisect"}) {
    EXPECT_TRUE(Holds(Out({"--help"}), "\n  " + command + " "));
    EXPECT_TRUE(Holds(Out({command, "--help"}), "  slimprof " + command + " "));
    EXPECT_TRUE(Fails({command}, "--help"));
  }
  EXPECT_TRUE(Fails({"mrege"}, "unknown command"));
}

}  // namespace
}  // namespace slimprof::test
