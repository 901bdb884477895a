#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

class Bisect : public CliTest {
 protected:
  Bisect() {
    std::string good = "only_good:1:0\n";
    std::string bad = "$(touch injected):1:0\n";
    for (int i = 10; i < 74; ++i) {
      absl::StrAppend(&good, "f", i, ":1:0\n");
      absl::StrAppend(&bad, "f", i, ":2:0\n");
    }
    Write("good", good);
    Write("bad", bad);
  }

  // In `judge`, `bad NAME` tells whether the candidate has BAD's function.
  static ProgramResult Search(const std::string& judge) {
    return Slimprof(
        {"bisect", "--text", "good", "bad", "--", "bash", "-c",
         R"(echo run >>runs; file=$1; bad() { grep -q "^$1:2:" "$file"; }; )" +
             judge,
         "judge"});
  }
  static std::string Causes(const std::string& judge) {
    const ProgramResult result = Search(judge);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out.substr(result.out.find('\n') + 1);
  }
  // Runs the script in the file "judge".
  static ProgramResult RunJudge(const Words& flags = {}) {
    return Slimprof(Words{"bisect", "good", "bad"} + flags +
                    Words{"--", "bash", "judge"});
  }
  // A judge that blames `culprit` in any format, after running `first`.
  void WriteJudge(const std::string& culprit, const std::string& first = ":") {
    Write("judge",
          absl::StrCat("echo run >>runs; ", first, "\n! '",
                       BuiltProgram("slimprof"),
                       R"(' merge --text "$1" | grep -q ^)", culprit, ":2:"));
  }
  static constexpr const char* kStopAtFifth =
      "(($(wc -l <runs) == 5)) && exit 130";
  static testing::AssertionResult Blames(const ProgramResult& result,
                                         const std::string& culprit) {
    if (result.out.substr(result.out.find('\n') + 1) ==
        "This function fails alone:\n  " + culprit + "\n") {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << result.out << result.err;
  }
  // Eight functions, whose names are `stem` and a digit.
  void WriteFew(const std::string& stem = "f", const std::string& body = "") {
    std::string good;
    std::string bad;
    for (int i = 1; i <= 8; ++i) {
      absl::StrAppend(&good, stem, i, ":1:0\n", body);
      absl::StrAppend(&bad, stem, i, ":2:0\n", body);
    }
    Write("good", good);
    Write("bad", bad);
  }
  static size_t Runs() { return ReadFile("runs").size() / 4; }
};

TEST_F(Bisect, FindsOneFunctionInLogarithmicSteps) {
  EXPECT_EQ(Causes("! bad f42"), "This function fails alone:\n  f42\n");
  // Both ends, the halving, the culprit alone, its confirmation, and the rest.
  EXPECT_LE(Runs(), 2U + 7U + 1U + 2U + 1U);
  EXPECT_EQ(Shell("ls -A").out, "bad\ngood\nruns\n");
}

TEST_F(Bisect, FindsPairsAndSeparateCauses) {
  EXPECT_EQ(Causes("! { bad f11 && bad f70 || bad f30; }"),
            "This function fails alone:\n  f30\nThese functions fail "
            "together:\n  f11\n  f70\n");
}

TEST_F(Bisect, FindsFunctionsThatOneSideLacks) {
  EXPECT_EQ(
      Causes(
          R"(grep -q only_good "$SLIMPROF_CANDIDATE" && ! grep -q touch "$1")"),
      "This function fails alone:\n  $(touch injected)\nThis function fails "
      "alone:\n  only_good\n");
  EXPECT_FALSE(std::filesystem::exists("injected"));
}

TEST_F(Bisect, GoesAroundSkips) {
  EXPECT_EQ(Causes("bad f35 && ! bad f50 && exit 125; ! bad f60"),
            "This function fails alone:\n  f60\n");
  EXPECT_EQ(Causes("bad f41 && ! bad f42 && exit 125; ! bad f42"),
            "Some of these fail (skips hide which):\n  f41\n  f42\n");
}

TEST_F(Bisect, OneStepAtATimeMakesTheSameRunsAndFindsTheSame) {
  WriteFew();
  Write("judge", R"(grep :2: "$1" | tr -d '\n' >>runs; echo >>runs
                    ! { grep -q ^f2:2 "$1" && grep -q ^f7:2 "$1" ||
                        grep -q ^f4:2 "$1"; })");
  const std::string report = RunJudge().out;
  const std::string runs = ReadFile("runs");
  std::filesystem::remove("runs");
  const auto steps = std::ranges::count(runs, '\n');
  std::string before_last;
  for (int step = 1; step < steps; ++step) {
    before_last = RunJudge({"--max-steps=1"}).out;
    ASSERT_TRUE(Holds(before_last, absl::StrCat("paused after ", step, " ")));
    ASSERT_EQ(std::ranges::count(ReadFile("runs"), '\n'), step);
  }
  EXPECT_TRUE(Holds(before_last, "This function fails alone:\n  f4\n"));
  EXPECT_EQ(RunJudge({"--max-steps=1"}).out, report);
  EXPECT_EQ(ReadFile("runs"), runs);
  EXPECT_EQ(Shell("ls -A").out, "bad\ngood\njudge\nruns\n");
}

TEST_F(Bisect, APauseSaysWhatIsKnownAndResumesWithoutTheLimit) {
  WriteFew();
  WriteJudge("f6");
  // Both ends, then the first four functions, which pass.
  const ProgramResult paused = RunJudge({"--state=s", "--max-steps=3"});
  EXPECT_EQ(paused.status, 1);
  EXPECT_EQ(paused.out,
            "8 functions differ; paused after 3 steps.\nThe next culprit is "
            "one of these 4 functions:\n  f5\n  f6\n  f7\n  f8\nThe search is "
            "not finished.\n");
  const std::string state = ReadFile("s");
  EXPECT_TRUE(state.starts_with("slimprof bisect 2 "));
  EXPECT_EQ(state.substr(state.find('\n')), "\ngood\nbad\ngood\n");
  EXPECT_EQ(RunJudge({"--state=s", "--max-steps=0"}).out, paused.out);
  EXPECT_EQ(Runs(), 3U);
  EXPECT_TRUE(Holds(RunJudge({"--state=s", "--max-steps=2"}).out,
                    "Found, but not yet confirmed:\n  f6\n"));
  const ProgramResult rest = RunJudge({"--state=s"});
  EXPECT_TRUE(Holds(rest.err, "Resuming after 5 steps"));
  EXPECT_TRUE(Blames(rest, "f6"));
}

TEST_F(Bisect, OnlyAFinishedSearchSucceeds) {
  WriteFew();
  WriteJudge("f6");
  // Neither of these pauses has a verdict to keep in a state file.
  EXPECT_EQ(RunJudge({"--max-steps=0"}).status, 1);
  RunJudge({"--max-steps=6"});
  WriteJudge("f3");
  const ProgramResult contradicted = RunJudge({"--max-steps=1"});
  EXPECT_TRUE(Holds(contradicted.err, "starts over"));
  EXPECT_EQ(contradicted.status, 1);
  EXPECT_TRUE(contradicted.out.ends_with("The search is not finished.\n"));

  const ProgramResult finished = RunJudge({"--max-steps=99"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_TRUE(Blames(finished, "f3"));
}

TEST_F(Bisect, AnEditOfTheTestDuringAPauseStartsTheSearchOver) {
  WriteFew();
  WriteJudge("f6");
  // The last of these runs confirms that f6 fails alone.
  RunJudge({"--max-steps=7"});
  WriteJudge("f3");
  EXPECT_TRUE(Blames(RunJudge(), "f3"));
}

TEST_F(Bisect, ResumesWithoutRepeatingAStep) {
  Causes("! bad f42");
  const size_t steps = Runs();
  for (const char* stop :
       {"exit 130", "./absent; exit", "./good; exit", "kill -9 $$",
        "kill -TERM $PPID; sleep 1; exit 1", "kill -9 $PPID; exit 1"}) {
    std::filesystem::remove("runs");
    const std::string judge = absl::StrCat("if (($(wc -l <runs) == 5)); then ",
                                           stop, "; fi; ! bad f42");
    EXPECT_NE(Search(judge).status, 0);
    EXPECT_EQ(Causes(judge), "This function fails alone:\n  f42\n");
    EXPECT_EQ(Runs(), steps + 1) << stop;
  }
}

TEST_F(Bisect, RefusesASearchThatCannotWork) {
  EXPECT_TRUE(Fails({"bisect", "good", "bad", "--", "false"},
                    "good profile does not pass"));
  EXPECT_TRUE(Fails({"bisect", "good", "bad", "--", "true"}, "do not fail"));
  EXPECT_TRUE(
      Fails({"bisect", "good", "good", "--", "true"}, "same functions"));
  EXPECT_TRUE(Fails({"bisect", "good", "bad", "--", "./absent"},
                    "cannot run the command: ./absent"));
  EXPECT_EQ(Shell("ls -A").out, "bad\ngood\n");
}

TEST_F(Bisect, RefusesToTouchAFileThatItDidNotMake) {
  WriteJudge("f42");
  Write("notes", "mine\n");
  Write("old.prof", "mine\n");
  Write("empty", "");
  std::filesystem::create_symlink("good", "link.prof");
  std::filesystem::create_symlink("nowhere", "dangling.prof");
  const std::string list = "ls -A; cat good bad judge notes old.prof empty";
  const std::string before = Shell(list).out;
  for (const auto& [flags, cause] :
       {std::pair<Words, const char*>{{"--state=good"}, "would replace"},
        {{"--state=judge"}, "would replace"},
        {{"--state=notes"}, "not the state of this search"},
        {{"--state=."}, "not the state of this search"},
        {{"--state=old"}, "old.prof: the candidates would replace"},
        {{"--state=link"}, "link.prof: the candidates would replace"},
        {{"--state=dangling"}, "the candidates would replace"},
        {{"--state=new", "-o", "./new"}, "the state would replace"},
        {{"--state=empty", "-o", "empty"}, "the state would replace"},
        {{"--state=new", "-o", "new.prof"}, "the candidates would replace"},
        {{"-o", "judge"}, "would replace"},
        {{"--state=-"}, "needs a file"}}) {
    const ProgramResult result = RunJudge(flags);
    EXPECT_EQ(result.status, 1) << flags[0];
    EXPECT_TRUE(Holds(result.err, cause)) << flags[0];
    EXPECT_EQ(Shell(list).out, before) << flags[0];
  }
}

TEST_F(Bisect, LeavesTheUsersFilesBesideASearch) {
  WriteFew();
  WriteJudge("f3", kStopAtFifth);
  EXPECT_TRUE(Holds(RunJudge({"--state=s"}).err, "resumes from s"));
  EXPECT_TRUE(Fails({"bisect", "--state=s", "good", "bad", "--", "true"},
                    "not the state of this search"));
  Write("s.prof", "mine");
  EXPECT_TRUE(Blames(RunJudge({"--state=s"}), "f3"));
  EXPECT_EQ(ReadFile("s.prof"), "mine");
  Write("empty", "");
  EXPECT_TRUE(Blames(RunJudge({"--state=empty"}), "f3"));
  EXPECT_EQ(Shell("ls -A; cat empty").out,
            "bad\nempty\ngood\njudge\nruns\ns.prof\n");
}

TEST_F(Bisect, RemovesTheCandidateOfAKilledRun) {
  WriteFew();
  WriteJudge("f3", "(($(wc -l <runs) == 3)) && kill -9 $PPID && exit");
  EXPECT_NE(RunJudge({"--state=s"}).status, 0);
  EXPECT_TRUE(std::filesystem::exists("s.prof"));
  EXPECT_TRUE(Blames(RunJudge({"--state=s"}), "f3"));
  EXPECT_EQ(Shell("ls -A").out, "bad\ngood\njudge\nruns\n");
}

TEST_F(Bisect, SurvivesACommandThatOverwritesTheInputsOrCleansUp) {
  WriteFew();
  for (const char* file : {"good", "bad"}) Out({"merge", file, "-o", file});
  WriteJudge("f3", R"(cat "$1" >bad; : >good; rm -f s)");
  EXPECT_TRUE(Blames(RunJudge({"--state=s"}), "f3"));
}

TEST_F(Bisect, RefusesASecondRunOfTheSearch) {
  WriteFew();
  WriteJudge("f3", absl::StrCat("(($(wc -l <runs) == 3)) && '",
                                BuiltProgram("slimprof"),
                                "' bisect good bad -- bash judge 2>second"));
  EXPECT_TRUE(Blames(RunJudge(), "f3"));
  EXPECT_TRUE(Holds(ReadFile("second"), "another run of bisect"));
}

TEST_F(Bisect, OtherOutputFlagsGiveANewSearch) {
  WriteFew();
  WriteJudge("f3", kStopAtFifth);
  for (const Words& flags :
       {Words{"--extbinary"}, Words{"--extbinary", "--state=s"}}) {
    std::filesystem::remove("runs");
    EXPECT_EQ(RunJudge(flags).status, 1);
    const ProgramResult result =
        RunJudge(flags + Words{"--compress-all-sections"});
    EXPECT_TRUE(Blames(result, "f3"));
    EXPECT_TRUE(Holds(result.err, "Step 1,"));
  }
}

TEST_F(Bisect, DropsVerdictsThatAFreshRunContradicts) {
  WriteFew();
  for (const char* stale : {"f1", "f8"}) {
    std::filesystem::remove("runs");
    WriteJudge(stale, kStopAtFifth);
    EXPECT_EQ(RunJudge().status, 1);
    WriteJudge("f5");
    const ProgramResult result = RunJudge();
    EXPECT_TRUE(Blames(result, "f5"));
    EXPECT_TRUE(Holds(result.err, "Resuming after 4 steps"));
  }
}

TEST_F(Bisect, RepeatsTheLastVerdictIfAllWereSaved) {
  WriteFew();
  WriteJudge("f3");
  EXPECT_EQ(RunJudge({"-o", "/dev/full"}).status, 1);
  WriteJudge("f[37]");
  const ProgramResult result = RunJudge();
  EXPECT_TRUE(Holds(result.err, "Resuming"));
  EXPECT_TRUE(Holds(result.out, "f3\nThis function fails alone:\n  f7\n"));
}

TEST_F(Bisect, BlamesNothingOnAVerdictThatDoesNotRepeat) {
  EXPECT_EQ(Causes("(($(wc -l <runs) != 3)) && ! bad f70"),
            "This function fails alone:\n  f70\n");
  EXPECT_LE(Runs(), 26U);
  std::filesystem::remove("runs");
  const ProgramResult result = Search("(($(wc -l <runs) == 1))");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, "");
}

// The ids are from the state files of the first release, for these inputs.
TEST_F(Bisect, ResumesFromTheFirstRelease) {
  const auto expect_resumes = [&](const std::string& id,
                                  const Words& flags = {},
                                  const std::string& stem = "f") {
    SCOPED_TRACE(id);
    WriteJudge(stem + "3");
    const std::string state = flags.empty() ? "slimprof-bisect-" + id : "s";
    Write(state, "slimprof bisect 1 " + id + "\ngood\nbad\nbad\n");
    const ProgramResult result = RunJudge(flags);
    EXPECT_TRUE(Blames(result, stem + "3"));
    EXPECT_TRUE(Holds(result.err, "Resuming after 3 steps"));
    EXPECT_EQ(result.err.find("starts over"), std::string::npos);
    EXPECT_FALSE(std::filesystem::exists(state));
  };
  WriteFew();
  expect_resumes("0ab37c284539b7dc");
  expect_resumes("802aa73edf690c9b", {"--text", "--state=s"});
  // A part of a larger profile, with a symbol list.
  Out({"merge", "good", Write("more", "g:0:0\n 1: 9\n"), "-o", "whole",
       "--prof-sym-list", Write("list", "f1\nf2\nother\n")});
  Out({"trim", "--top=8", "whole", "-o", "good"});
  expect_resumes("9f60ca44dc7af519");
  WriteFew("f", " 1.65536: 1\n");
  expect_resumes("8e606234661b8952");
  WriteFew("1234567890123456789");
  expect_resumes("e68fd71e1a801e5c", {}, "1234567890123456789");
}

// The state is what the second release left after --max-steps=8 for these
// inputs.
TEST_F(Bisect, MigratesAPausedSearchOfVersion1) {
  WriteFew();
  Write("judge", "echo run >>runs; ! grep -q ^f6:2 $1");
  const std::string search =
      "79d80de80484c9bc\ngood\nbad\ngood\nbad\ngood\nbad\n";
  const std::string state = "slimprof-bisect-79d80de80484c9bc";
  Write(state, "slimprof bisect 1 " + search + "\n\n");
  EXPECT_EQ(RunJudge({"--max-steps=0"}).out,
            "8 functions differ; paused after 8 steps.\nThis function fails "
            "alone:\n  f6\nThe search is not finished.\n");
  EXPECT_EQ(ReadFile(state), "slimprof bisect 2 " + search + "confirmed 2\n");
  EXPECT_TRUE(Blames(RunJudge({"--max-steps=1"}), "f6"));
  EXPECT_EQ(Runs(), 1U);

  Write(state, "slimprof bisect 2 " + search + "confirmed many\n");
  EXPECT_TRUE(Holds(RunJudge().err, ":8: expected a number"));
}

TEST_F(Bisect, CandidatesHaveTheFormatOfTheGoodProfile) {
  Write("plain", kNested);
  Write("bad", kPlain);
  Write("judge", R"(cp "$1" first; exit 130)");
  for (const Words& flags :
       {Words{"--text"}, Words{"--binary"}, Words{"--gcc", "--gcov-version=1"},
        Words{"--gcc", "--gcov-version=3"},
        Words{"--compress-all-sections", "--use-md5"}}) {
    Out(Words{"merge", "plain", "-o", "good"} + flags);
    // Once more, since GUIDs do not sort as their names did.
    Out(Words{"merge", "good", "-o", "good"} + flags);
    RunJudge();
    EXPECT_TRUE(SameBytes(ReadFile("first"), ReadFile("good"))) << flags.back();
  }
}

TEST_F(Bisect, CandidatesWithGuidsAreExtendedBinary) {
  Out({"merge", "--use-md5", "bad", "-o", "bad"});
  Write("judge",
        absl::StrCat("'", BuiltProgram("slimprof"),
                     R"(' info "$1" >>formats; ! ')", BuiltProgram("slimprof"),
                     R"(' merge --text --function=f20 "$1" | grep -q :2:)"));
  const ProgramResult result = RunJudge();
  EXPECT_TRUE(Holds(result.out, "f20")) << result.err;
  EXPECT_TRUE(Holds(ReadFile("formats"), "extended binary"));
  EXPECT_FALSE(Holds(ReadFile("formats"), " text"));
}

TEST_F(Bisect, CandidatesOfAPartHaveTheirOwnSummary) {
  Out({"merge", Write("whole", std::string(kNested) + "g:5:1\n 1: 5\n"), "-o",
       "whole"});
  Out({"trim", "--top=1", "whole", "-o", "good"});
  Write("judge", R"(cp "$1" first; exit 130)");
  RunJudge();
  EXPECT_TRUE(
      SameBytes(ReadFile("first"), Out({"merge", Write("f", kNested)})));
}

TEST_F(Bisect, CandidatesAreNoMoreOpenThanEitherInput) {
  Write("judge", R"(stat -c %a "$1" >>modes; exit 130)");
  Shell(R"(umask 022
           for modes in "644 644" "600 644" "644 640"; do
             chmod ${modes% *} good; chmod ${modes#* } bad
             "$0" bisect good bad -- bash judge
           done)");
  EXPECT_EQ(ReadFile("modes"), "644\n600\n600\n");
}

TEST_F(Bisect, WarnsOnceOfTheCandidatesFormat) {
  Write("judge", R"(! grep -q added "$1")");
  Write("good", "f:1:0\n");
  Write("bad", "added:2:0\nf:2:0\n");
  const ProgramResult result = RunJudge({"--gcc"});
  EXPECT_TRUE(Blames(result, "added"));
  const Words pieces = absl::StrSplit(result.err, "cannot hold");
  EXPECT_EQ(pieces.size(), 2U) << result.err;
}

TEST_F(Bisect, AProfileWithoutFunctionsTakesTheOthersKind) {
  for (const auto& [emptied, full, culprit, start] :
       {std::array{kPlain, kContexts, "m:1 @ f", R"(\[m:1 @ f\]:10:)"},
        std::array{kContexts, kPlain, "f", "f:10:"}}) {
    for (const bool good_is_empty : {true, false}) {
      Out({"merge", "--no-function=.", Write("in", emptied), "-o",
           good_is_empty ? "good" : "bad"});
      Out({"merge", Write("in", full), "-o", good_is_empty ? "bad" : "good"});
      Write("judge",
            absl::StrCat(good_is_empty ? "! '" : "'", BuiltProgram("slimprof"),
                         R"(' merge --text "$1" | grep -q '^)", start, "'"));
      EXPECT_TRUE(Blames(RunJudge(), culprit));
    }
  }
}

}  // namespace
}  // namespace slimprof::test
