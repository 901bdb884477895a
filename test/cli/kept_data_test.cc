// merge, trim and extract lose nothing that they were not asked to lose.

#include "cli/cli_test.h"
#include "slimprof/name.h"
#include "support/gcov_file.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

constexpr const char* kTwo = "stir:20:2\n 1: 20 sift:5\nsift:10:1\n 1: 10\n";

class KeptData : public CliTest {
 protected:
  static std::string Symbols(const std::string& path) {
    const std::string shown =
        Out({"show", "--all-functions=false", "--show-prof-sym-list", path});
    return shown.substr(shown.find('\n') + 1);
  }
  static testing::AssertionResult Refused(const Words& words,
                                          const std::string& cause) {
    const std::string before = ReadFile(words.back());
    const testing::AssertionResult failed = Fails(words, cause);
    return failed ? SameBytes(ReadFile(words.back()), before) : failed;
  }
};

TEST_F(KeptData, AnInputIsNotReplacedAtALoss) {
  Write("two.txt", kTwo);
  Write("list", "stir\nidle\n");
  Out({"merge", "two.txt", "--prof-sym-list=list", "-o", "listed"});
  Out({"merge", Write("other.txt", kPlain), "--use-md5", "-o", "hashed"});
  Write("broken", "stir:1:1\n x\n");
  EXPECT_TRUE(Refused(
      {"merge", "--failure-mode=warn", "broken", "two.txt", "-o", "broken"},
      "could not be read"));
  EXPECT_TRUE(
      Refused({"merge", "--text", "listed", "-o", "listed"}, "symbol list"));
  EXPECT_TRUE(
      Refused({"trim", "--gcc", "listed", "-o", "listed"}, "symbol list"));
  EXPECT_TRUE(Refused({"merge", "hashed", "listed", "-o", "listed"}, "GUIDs"));
  EXPECT_TRUE(Refused(
      {"merge", "--text", "--function=none", "two.txt", "-o", "two.txt"},
      "no function"));
  EXPECT_TRUE(
      Refused({"trim", "--top=0", "listed", "-o", "listed"}, "no function"));
  EXPECT_TRUE(Refused({"extract", "--functions-from", Write("none", "none\n"),
                       "listed", "-o", "listed"},
                      "its input"));
  EXPECT_EQ(Shell("$0 merge --text - -o listed < listed").status, 1);
}

TEST_F(KeptData, AnInputIsReplacedWhenTheLossWasAskedForOrIsAnothers) {
  Write("two.txt", kTwo);
  Out({"merge", "two.txt", "--prof-sym-list", Write("list", "idle\n"), "-o",
       "listed"});
  Out({"merge", "--text", "listed", "two.txt", "-o", "two.txt"});
  EXPECT_EQ(ReadFile("two.txt"),
            "stir:40:4\n 1: 40 sift:10\nsift:20:2\n 1: 20\n");
  Out({"merge", "--text", "--drop-profile-symbol-list", "listed", "-o",
       "listed"});
  EXPECT_EQ(ReadFile("listed"), kTwo);
  Out({"merge", "--use-md5", "listed", "-o", "listed"});
  EXPECT_TRUE(Holds(Text({"listed"}), GuidDigits("stir")));
}

TEST_F(KeptData, AGcovInputIsNotReplacedByWhatGccCannotRead) {
  Out({"merge", "--gcc", Write("two.txt", kTwo), "-o", "gcov"});
  EXPECT_TRUE(Refused({"merge", "two.txt", "gcov", "-o", "gcov"}, "--gcc"));
  Out({"merge", "--gcc", "two.txt", "gcov", "-o", "gcov"});
  EXPECT_TRUE(Holds(Text({"gcov"}), "stir:40:4"));
}

TEST_F(KeptData, AnOlderGcovVersionDoesNotReplaceSourceFiles) {
  Write("new", MakeGcov({{.name = "stir@a.c", .count = 5, .timestamp = 7}}));
  Out({"merge", "--gcc", Write("two.txt", kTwo), "-o", "old"});
  EXPECT_TRUE(
      Refused({"merge", "--gcc", "--gcov-version=2", "new", "old", "-o", "new"},
              "source files"));
  EXPECT_EQ(Warnings({"merge", "--gcc", "new", "old", "-o", "new"}), "");
  EXPECT_TRUE(Holds(ListGcov3(ReadFile("new")), "stir@a.c"));
}

TEST_F(KeptData, EveryPartOfAFlowSensitiveProfileHasTheFlag) {
  Write("flow", "stir:90:1\n 1.256: 90\nsift:9:1\n 1.70000: 9\n");
  Out({"merge", "--gcc", Write("two.txt", kTwo), "-o", "gcov"});
  for (const Words& words : {Words{"merge", "--function=stir"},
                             {"trim", "--extbinary", "--top=1"},
                             {"trim", "--extbinary", "--remove=sift"},
                             {"merge", "gcov"}}) {
    Out(words + Words{"flow", "-o", "part"});
    EXPECT_TRUE(Holds(Out({"info", "part"}), "flow-sensitive")) << words[1];
    Out(words + Words{"flow", "--profile-isfs=false", "-o", "part"});
    EXPECT_FALSE(Holds(Out({"info", "part"}), "flow-sensitive")) << words[1];
  }
  EXPECT_TRUE(
      Holds(Warnings({"trim", "--remove=sift", "flow"}), "flow-sensitive"));
}

TEST_F(KeptData, AnExtractHasTheFlagOnlyIfItsWholeHas) {
  Write("flow", "stir:90:1\n 1.70000: 90\nsift:9:1\n 1: 9\n");
  Out({"merge", "flow", "-o", "flagged"});
  for (const char* function : {"stir\n", "sift\n"}) {
    const auto info = [&](const Words& whole) {
      Out(Words{"extract", "--functions-from", Write("list", function), "-o",
                "part"} +
          whole);
      return Out({"info", "part"});
    };
    EXPECT_FALSE(Holds(info({"flow"}), "flow-sensitive"));
    EXPECT_TRUE(Holds(info({"flow", "--profile-isfs"}), "flow-sensitive"));
    EXPECT_TRUE(Holds(info({"flagged"}), "flow-sensitive"));
  }
}

TEST_F(KeptData, AnOldRawPartIsConvertedAsItsErrorSays) {
  const std::string old = FixturePath("old/selection.prof");
  EXPECT_TRUE(Fails({"merge", old}, "read it with --assume-part"));
  EXPECT_EQ(Warnings({"merge", "--assume-part", old, "-o", "new"}), "");
  EXPECT_EQ(Slimprof({"merge", "--text", "new"}).out,
            "warm:70:7\n 1: 40 hot:9\n 2: leaf:30\n  1: 30\ncold:5:1\n 1: 5\n");
  EXPECT_TRUE(
      Holds(Out({"show", "--detailed-summary", "new"}), "Total count: 975\n"));
}

TEST_F(KeptData, AnInputThatLostItsFlagStillCountsAsFlowSensitive) {
  Out({"merge", Write("flow", "f:9:1\n 1.70000: 9\n"), "-o", "flagged"});
  EXPECT_EQ(Warnings({"merge", "flagged", "flow", "-o", "sum"}), "");
  EXPECT_TRUE(
      Holds(Warnings({"merge", "flagged", Write("two.txt", kTwo), "-o", "sum"}),
            "only 1 of the 2"));
  EXPECT_TRUE(Fails({"merge", "--fs-discriminator-pass=Base", "flow"},
                    "--profile-isfs"));
  // 70000 is 273 * 256 + 112.
  EXPECT_EQ(Text({"--fs-discriminator-pass=Base", "--profile-isfs", "flow"}),
            "f:9:1\n 1.112: 9\n");
}

TEST_F(KeptData, OnGuidsASymbolGoesExactlyWithItsFunction) {
  Out({"merge", "--use-md5", Write("two.txt", kTwo), "--prof-sym-list",
       Write("list", "sift\nstir\n"), "-o", "hashed"});
  EXPECT_TRUE(Holds(Warnings({"trim", "--remove=sti", "hashed", "-o", "x"}),
                    "no name matches"));
  EXPECT_TRUE(Holds(Symbols("x"), "stir"));
  Out({"trim", "--remove=stir", "hashed", "-o", "x"});
  EXPECT_FALSE(Holds(Symbols("x"), "stir"));
  Out({"merge", "-r", Write("map", GuidDigits("stir") + " whisk\n"), "hashed",
       "-o", "x"});
  EXPECT_TRUE(Holds(Symbols("x"), "whisk"));
  EXPECT_FALSE(Holds(Symbols("x"), "stir"));
}

TEST_F(KeptData, AFilterThatMatchesNothingWarns) {
  Write("two.txt", kTwo);
  for (const char* flag : {"--function=none", "--no-function=none"})
    EXPECT_TRUE(Holds(Warnings({"merge", flag, "two.txt"}), "no name matches"));
}

TEST_F(KeptData, ExtractHasWhatLlvm24AsksForUnderCfi) {
  Write("dots.txt", "a.b:9:1\n 1: 9\nother:1:1\n 1: 1\n");
  Out({"extract", "--functions-from", Write("list", "a.b.llvm.3.cfi\n"),
       "dots.txt", "-o", "part"});
  EXPECT_EQ(Text({"part"}), "a.b:9:1\n 1: 9\n");
}

TEST_F(KeptData, ExtractReadsPosixLinesWithFileNames) {
  Out({"extract", "--functions-from", Write("list", "a.o: sift T 0 23\n"),
       Write("two.txt", kTwo), "-o", "part"});
  EXPECT_EQ(Text({"part"}), "sift:10:1\n 1: 10\n");
}

TEST_F(KeptData, CountsTooLargeForLlvmAreSuspectInItsGcovVersion) {
  Out({"merge", "--gcc", "--gcov-version=1",
       Write("large", "f:4294967296:1\n 1: 4294967296\n"), "-o", "gcov"});
  EXPECT_TRUE(Holds(Out({"check", "--json", "gcov"}), "large-counts"));
}

TEST_F(KeptData, AListIsNeverReplaced) {
  Write("two.txt", kTwo);
  EXPECT_TRUE(Refused({"merge", "@" + Write("words", "two.txt"), "-o", "words"},
                      "its input"));
  EXPECT_TRUE(Refused({"extract", "two.txt", "--functions-from",
                       Write("l", "stir\n"), "-o", "l"},
                      "its input"));
  EXPECT_TRUE(Refused({"merge", "two.txt", "--prof-sym-list=l", "-o", "l"},
                      "its input"));
  EXPECT_TRUE(Refused(
      {"merge", "two.txt", "-r", Write("r", "a b\n"), "-o", "r"}, "its input"));
  EXPECT_TRUE(Refused({"merge", "-f", Write("f", "two.txt\n"), "-o", "f"},
                      "its input"));
}

TEST_F(KeptData, RawBinaryCutBetweenFunctionsIsAnError) {
  std::string bytes = Out({"merge", "--binary", Write("two.txt", kTwo)});
  // The last function: head, name, total, a record of four numbers and two
  // counts.
  bytes.resize(bytes.size() - 9);
  EXPECT_TRUE(Fails({"check", Write("cut", bytes)},
                    "counts 2 functions, but the file ends after 1"));
  EXPECT_EQ(Text({"--failure-mode=warn", "cut", Write("plain", kPlain)}),
            kPlain);
}

TEST_F(KeptData, APartInAFormatWithoutItsSummaryWarnsAndReadsBack) {
  Write("two.txt", kTwo);
  for (const char* format : {"--binary", "--text", "--gcc"}) {
    EXPECT_TRUE(
        Holds(Warnings({"trim", "--top=1", format, "two.txt", "-o", "part"}),
              "summary of the whole"));
    EXPECT_TRUE(Holds(Out({"check", "part"}), "1 functions"));
  }
}

TEST_F(KeptData, TrimKeepsTheFormatAndEncodings) {
  Write("two.txt", kTwo);
  for (const Words& flags : {Words{"--text"},
                             {"--binary"},
                             {"--compbinary"},
                             {"--gcc", "--gcov-version=1"},
                             {"--gcc"},
                             {"--gcc", "--gcov-version=3"},
                             {"--compress-all-sections"},
                             {"--split-layout"}}) {
    const std::string bytes = Out(Words{"merge", "two.txt"} + flags);
    Write("in", bytes);
    Out({"trim", "--top=5", "in", "-o", "in"});
    EXPECT_TRUE(SameBytes(ReadFile("in"), bytes)) << flags.back();
    EXPECT_TRUE(Holds(Out({"trim", "--text", "in"}), ":20:2\n"));
  }
  EXPECT_EQ(Out({"trim", "--use-md5", "two.txt"}),
            Out({"merge", "--use-md5", "two.txt"}));
  Out({"merge", "two.txt", "--compress-all-sections", "-o", "in"});
  EXPECT_EQ(Out({"trim", "--compress-all-sections=false", "in"}),
            Out({"merge", "two.txt"}));
}

TEST_F(KeptData, ASizeLimitKeepsTheMostFunctionsThatFitAndSaysSo) {
  // The hottest function is most of the file, which misleads LLVM's estimate.
  std::string text = "big:9000:1\n";
  for (int line = 1; line < 100; ++line)
    text += " " + std::to_string(line) + ": 90\n";
  std::vector<size_t> sizes;
  for (int i = 99; i >= 10; --i) {
    sizes.push_back(text.size());
    text += "f" + std::to_string(i) + ":" + std::to_string(i) + ":1\n 1: 5\n";
  }
  Write("in.txt", text);
  for (const size_t count : {1, 2, 17, 64, 90}) {
    for (const size_t spare : {0, 5}) {
      const ProgramResult result =
          Slimprof({"trim", "in.txt", "--output-size-limit",
                    std::to_string(sizes[count - 1] + spare)});
      EXPECT_EQ(result.out, text.substr(0, sizes[count - 1]));
      EXPECT_TRUE(
          Holds(result.err, " " + std::to_string(91 - count) + " cold."));
      EXPECT_EQ(Text({"in.txt", "--output-size-limit",
                      std::to_string(sizes[count - 1] + spare)}),
                result.out);
    }
  }
  EXPECT_TRUE(Fails({"trim", "in.txt", "--output-size-limit=100"},
                    "Too much profile data"));
  for (const char* format : {"--extbinary", "--compbinary", "--gcc"}) {
    const Words words = {
        "in.txt", format, "--output-size-limit",
        std::to_string(Out({"merge", "in.txt", format}).size() - 300)};
    EXPECT_TRUE(
        SameBytes(Out(Words{"merge"} + words), Out(Words{"trim"} + words)))
        << format;
  }
}

TEST_F(KeptData, TrimKeepsTheHottestInlineesOfEachLocation) {
  Write("in.txt",
        "f:100:1\n 1: a:5\n 1: b:30\n  1: x:4\n  1: y:6\n  1: z:20\n 1: c:20\n"
        " 1: d:20\n 1.1: e:1\n 2: g:2\n");
  EXPECT_EQ(
      Out({"trim", "in.txt", "--max-inlinees=2"}),
      "f:71:1\n 1: b:26\n  1: y:6\n  1: z:20\n 1: c:20\n 1.1: e:1\n 2: g:2\n");
  // What is removed by name takes no place.
  EXPECT_EQ(Out({"trim", "in.txt", "--max-inlinees=1", "--remove=^b$"}),
            "f:45:1\n 1: c:20\n 1.1: e:1\n 2: g:2\n");
  EXPECT_EQ(Out({"trim", "in.txt", "--max-inlinees=0"}), "f:22:1\n");
}

TEST_F(KeptData, RemovedAndRenamedNamesLeaveTheSymbolList) {
  Write("in.txt", std::string(kTwo) + " 1: vtables secret_table:4\n");
  Out({"merge", "in.txt", "--prof-sym-list",
       Write("list", "stir\nsift\nsecret\nidle\n"), "-o", "listed"});
  EXPECT_EQ(Warnings({"trim", "--remove=secret", "listed", "-o", "out"})
                .find("warning"),
            std::string::npos);
  EXPECT_EQ(ReadFile("out").find("secret"), std::string::npos);
  EXPECT_EQ(Symbols("out"), "idle\nsift\nstir\n");
  Write("map", "sift strain\nidle rest\n");
  Out({"merge", "-r", "map", "listed", "-o", "out"});
  EXPECT_EQ(Symbols("out"), "rest\nsecret\nstir\nstrain\n");
  Out({"merge", "-r", "map", "in.txt", "--prof-sym-list=list", "-o", "out"});
  EXPECT_EQ(Symbols("out"), "rest\nsecret\nstir\nstrain\n");
}

TEST_F(KeptData, WhatMatchesNothingWarns) {
  Write("two.txt", kTwo);
  EXPECT_TRUE(
      Holds(Warnings({"trim", "--remove=sift", "--remove=sfit", "two.txt"}),
            "no name matches \"sfit\""));
  EXPECT_TRUE(Holds(Warnings({"extract", "--functions-from",
                              Write("list", "idle\n"), "two.txt"}),
                    "none of these"));
  EXPECT_TRUE(
      Fails({"extract", "--functions-from",
             Write("list", "stir\n0000000000000000 T sift(int)\n"), "two.txt"},
            "list:2: "));
}

TEST_F(KeptData, PatternsAndRenamesFindGuids) {
  Out({"merge", "--use-md5", Write("two.txt", kTwo), "-o", "hashed"});
  Write("map", "sift strain\n");
  const std::string doubled =
      "stir:40:4\n 1: 40 strain:10\nstrain:20:2\n 1: 20\n";
  EXPECT_EQ(Text({"-r", "map", "hashed", "two.txt"}), doubled);
  EXPECT_EQ(Text({"-r", "map", "two.txt", "hashed"}), doubled);
  EXPECT_TRUE(Holds(Text({"-r", "map", "hashed"}), "strain:10:1"));
  EXPECT_EQ(Text({"--function=^sift$", "hashed"}),
            GuidDigits("sift") + ":10:1\n 1: 10\n");
  EXPECT_TRUE(Fails({"merge", "--no-function=[0-9]$", "hashed"}, "MD5"));
  EXPECT_TRUE(Fails({"trim", "--remove=[0-9]$", "hashed"}, "MD5"));
  EXPECT_TRUE(Fails({"trim", "--remove=sift|", "two.txt"}, "invalid pattern"));

  Out({"merge", "--use-md5", Write("contexts.txt", kContexts), "-o",
       "contexts"});
  EXPECT_EQ(
      Text({"--function=f", "contexts"}),
      "[" + GuidDigits("m") + ":1 @ " + GuidDigits("f") + "]:10:1\n 1: 10\n");
}

TEST_F(KeptData, GuidsGoOnlyWhereTheyCanBeUsed) {
  Out({"merge", "--use-md5", Write("two.txt", kTwo), "-o", "hashed"});
  for (const char* format : {"--binary", "--gcc"}) {
    EXPECT_TRUE(Fails({"merge", format, "hashed"},
                      "use extended binary, compact binary or text"));
    // The text of every name is known here.
    EXPECT_EQ(Slimprof({"merge", format, "hashed", "two.txt"}).status, 0);
  }
}

TEST_F(KeptData, DecimalNamesInBinaryFilesAreGuids) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  Out({"merge", "--use-md5", Write("two.txt", kTwo), "-o", "hashed"});
  for (const char* format : {"--binary", "--extbinary"}) {
    Write("strings", LlvmMerge({format, "hashed"}));
    EXPECT_EQ(Text({"strings", "two.txt"}), Text({"two.txt", "two.txt"}));
  }
  // Among other names, a small number is only a name.
  Write("odd.txt", "stir:20:2\n 1: 20\n42:10:1\n 1: 10\n");
  EXPECT_TRUE(SameBytes(Out({"merge", "odd.txt"}), LlvmMerge({"odd.txt"})));
}

TEST_F(KeptData, WithinAProfileTheChecksumWithTheMostSamplesWins) {
  Write("contexts.txt",
        "[a:1 @ f]:50:1\n 1: 50\n !CFGChecksum: 7\n"
        "[b:1 @ f]:40:1\n 1: 40\n !CFGChecksum: 8\n"
        "[c:1 @ f]:30:1\n 1: 30\n !CFGChecksum: 8\n");
  const std::string winner = ":70:2\n 1: 70\n !CFGChecksum: 8\n";
  for (const Words& command :
       {Words{"merge", "--convert-sample-profile-layout=flat"},
        {"merge", "--convert-sample-profile-layout=nest"},
        {"trim", "--max-context-depth=1"}}) {
    const ProgramResult result =
        Slimprof(command + Words{"--text", "contexts.txt"});
    EXPECT_TRUE(result.out.ends_with(winner)) << result.out;
    EXPECT_TRUE(
        Holds(result.err, "Function hash mismatch; left out 50 samples"));
  }
  Write("renamed.txt",
        "a:5:1\n 1: 5\n !CFGChecksum: 7\nf:70:2\n 1: 70\n !CFGChecksum: 8\n");
  EXPECT_EQ(Text({"-r", Write("map", "a f\n"), "renamed.txt"}), "f" + winner);
}

TEST_F(KeptData, BetweenInputsTheFirstChecksumWins) {
  const std::string first = "f:1:1\n 1: 1\n !CFGChecksum: 7\n";
  const ProgramResult result =
      Slimprof({"merge", "--text", Write("new", first),
                "--weighted-input=2," +
                    Write("old", "f:300:1\n 1: 300\n !CFGChecksum: 8\n")});
  EXPECT_EQ(result.out, first);
  EXPECT_TRUE(Holds(result.err,
                    "old: f: Function hash mismatch; left out 600 samples"));
}

TEST_F(KeptData, FlatteningKeepsTheAttributesOfAnInlinedCopy) {
  Write("in.txt",
        "stir:20:1\n 1: sift:20\n  1: 20\n  !Attributes: 2\nsift:1:1\n 1: 1\n");
  EXPECT_TRUE(Holds(Text({"--convert-sample-profile-layout=flat", "in.txt"}),
                    "sift:21:21\n 1: 21\n !Attributes: 2\n"));
}

TEST_F(KeptData, ColdFunctionsOfAPlainProfileAreTrimmedAsByLlvm) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  const Words words = {
      "--sample-trim-cold-context",
      Write("in.txt", "stir:7000000:9\n 1: 7000000\nsift:2:1\n 1: 2\n")};
  EXPECT_TRUE(SameBytes(Out(Words{"merge"} + words), LlvmMerge(words)));
  EXPECT_FALSE(Holds(Text(words), "sift"));
}

TEST_F(KeptData, ScalingRoundsAndKeepsWhatRanAboveZero) {
  Write("in.txt", "f:1000:14\n 1: 0\n 2: 1 g:25\n 3: i:999\n  1: 994\n");
  EXPECT_EQ(Text({"--scale=0.1", "in.txt"}),
            "f:100:1\n 1: 0\n 2: 1 g:3\n 3: i:100\n  1: 99\n");
  EXPECT_EQ(Text({"--scale=3", "in.txt"}), Text({"--weighted-input=3,in.txt"}));
  EXPECT_TRUE(Holds(
      Warnings({"merge", "--text", "--scale=9999999999999999999", "in.txt"}),
      "saturated"));
  for (const char* factor : {"0", "0.0", "-1", "1e-3", "", ".", "1.2.3"}) {
    EXPECT_TRUE(
        Fails({"merge", "--scale", factor, "in.txt"}, "not a decimal number"));
  }
}

}  // namespace
}  // namespace slimprof::test
