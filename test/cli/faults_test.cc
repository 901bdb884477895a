// Whatever stops a merge, the profile that it would replace stays whole.

#include <unistd.h>

#include <csignal>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

class Faults : public CliTest {
 protected:
  Faults() {
    Dice dice(1);
    Write("in",
          RandomText(dice,
                     {.functions = 4000, .names = 9000, .plausible = true}));
    std::filesystem::create_directory("release");
    Write("release/out", kPlain);
  }

  static void ExpectOldFileAlone() {
    EXPECT_EQ(Shell("ls -A release; cat release/out").out,
              std::string("out\n") + kPlain);
  }
  static void ExpectReported(const std::string& script,
                             const std::string& cause) {
    const ProgramResult result = Shell(script);
    EXPECT_EQ(result.status, 1) << script;
    EXPECT_TRUE(Holds(result.err, cause));
    ExpectOldFileAlone();
  }
};

TEST_F(Faults, AFullDisk) {
  ExpectReported(R"(ulimit -f 8; "$0" merge in -o release/out)",
                 "release/out: File too large");
  ExpectReported(R"(ulimit -f 8; "$0" show in -o release/out)",
                 "release/out: File too large");
  ExpectReported(R"("$0" merge in -o /dev/full)", "/dev/full: No space left");
  ExpectReported(R"("$0" info in >/dev/full)",
                 "standard output: No space left");
}

TEST_F(Faults, AnUnwritableFolder) {
  // Root writes anywhere until it gives up that right.
  const std::string user =
      geteuid() == 0 ? "setpriv --bounding-set=-dac_override " : "";
  const auto merge = [&](const std::string& words) {
    return "chmod a-w release; " + user + R"("$0" merge --text )" + words +
           "; status=$?; chmod u+w release; exit $status";
  };
  ExpectReported(merge("in -o release/new"), "release/new: Permission denied");
  ExpectReported(R"("$0" merge in -o release/missing/out)", "No such file");
  EXPECT_EQ(Shell(merge("in -o release/out")).status, 0);
  EXPECT_TRUE(SameBytes(ReadFile("release/out"), Text({"in"})));
}

TEST_F(Faults, AReaderThatLeavesEndsTheProgramQuietly) {
  for (const char* command : {"merge --text", "show"}) {
    const ProgramResult result = Shell(absl::StrCat(
        R"("$0" )", command, R"( in | head -1; exit "${PIPESTATUS[0]}")"));
    EXPECT_EQ(result.status, 128 + SIGPIPE);
    EXPECT_EQ(result.err, "");
  }
}

TEST_F(Faults, ClosedStandardDescriptors) {
  // Text cannot hold the flag, so this warns.
  Out({"merge", "--gen-partial-profile", Write("a", kNested), "-o", "a"});
  ASSERT_NE(Warnings({"merge", "--text", "a"}), "");
  for (const char* closed : {"2>&-", ">&- 2>&-", "<&- >&- 2>&-"}) {
    EXPECT_EQ(
        Shell(absl::StrCat(R"("$0" merge --text a -o b )", closed)).status, 0);
    EXPECT_EQ(ReadFile("b"), kNested);
  }
  ExpectReported(R"("$0" merge in >&-)", "standard output: Bad file");
  ExpectReported(R"("$0" merge in -o /dev/stdout >&-)", "/dev/stdout: ");
  ExpectReported(R"("$0" merge in - -o release/out <&-)", "-: Bad file");
}

// Opening the pipe waits until the program has mapped its first input.
TEST_F(Faults, AnInputThatChangesMeanwhile) {
  Out({"merge", "in", "-o", "whole"});
  Write("small", kPlain);
  ASSERT_EQ(Shell("mkfifo pipe").status, 0);
  const auto script = [](const char* command, const char* change) {
    return absl::StrCat(R"(cp whole mapped; "$0" )", command,
                        " -j 1 mapped pipe & exec 3>pipe; ", change,
                        "; cat small >&3; exec 3>&-; wait $!");
  };
  for (const char* command : {"merge -o release/out", "diff -o release/out"}) {
    for (const char* change :
         {"cp small mapped", ": >mapped",
          R"(tr '\0-\377' x <whole | dd of=mapped conv=notrunc status=none)"}) {
      ExpectReported(script(command, change), "mapped: the file has changed");
    }
  }
  for (const char* change : {"rm mapped", "cp small new; mv new mapped"}) {
    EXPECT_TRUE(SameBytes(Shell(script("merge --text", change)).out,
                          Text({"whole", "small"})));
  }
}

TEST_F(Faults, AnInputThatIsRenamedAndThenCutOff) {
  Out({"merge", "in", "-o", "mapped"});
  ExpectReported(
      R"(mkfifo pipe; "$0" merge -j 1 mapped pipe -o release/out &
         exec 3>pipe; mv mapped moved; : >moved; echo f:1:1 >&3; exec 3>&-; wait $!)",
      "mapped: the file has changed");
}

// Sanitizers make frames several times as large.
TEST_F(Faults, TheGreatestDepthOnASmallStackUnsanitized) {
  std::string deep = "f:1:1\n";
  for (size_t i = 1; i <= 2000; ++i) deep += std::string(i, ' ') + "1: g:1\n";
  Out({"merge", Write("deep.txt", deep), "-o", "deep"});
  for (const char* command :
       {"show deep", "show --json deep", "merge --text deep deep.txt in",
        "merge --gcc deep", "diff deep deep.txt", "overlap deep deep",
        "check deep"}) {
    EXPECT_EQ(Shell(absl::StrCat(R"(ulimit -s 512; "$0" )", command,
                                 " -j 3 >/dev/null"))
                  .status,
              0)
        << command;
  }
}

TEST_F(Faults, BisectPassesOnASignalOnASmallStack) {
  Write("good", kPlain);
  Write("bad", kNested);
  const ProgramResult result = Shell(
      R"(ulimit -s 512; "$0" bisect good bad -- sh -c 'kill $PPID; exec sleep 20')");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err, "interrupted"));
}

TEST_F(Faults, NoMemoryUnsanitized) {
  ExpectReported(
      R"(yes ' 1: 1' | (ulimit -v 300000; "$0" merge in - -o release/out))",
      "out of memory");
}

// Each limit lets another number of threads start.
TEST_F(Faults, LittleMemoryOnManyThreadsUnsanitized) {
  const std::string whole = Text({Write("in", Out({"merge", "in"}))});
  for (int megabytes = 24; megabytes < 70; megabytes += 5) {
    const ProgramResult result =
        Shell(absl::StrCat("ulimit -v ", megabytes * 1024,
                           R"(; timeout 60 "$0" merge --text -j 7 in)"));
    if (result.status == 0) {
      EXPECT_TRUE(SameBytes(result.out, whole));
    } else {
      EXPECT_EQ(result.status, 1) << megabytes;
      EXPECT_TRUE(Holds(result.err, "out of memory"));
    }
  }
}

TEST_F(Faults, SignalsAtAnyMoment) {
  const std::string merged = Out({"merge", "--text", "in", "in", "in"});
  int stopped = 0;
  for (const char* signal : {"INT", "TERM", "KILL"}) {
    for (int milliseconds = 1; milliseconds < 100;
         milliseconds += 1 + (milliseconds / 3)) {
      Shell(absl::StrCat("timeout -s ", signal, " ", milliseconds / 1000.0,
                         R"( "$0" merge --text in in in -o release/out)"));
      if (ReadFile("release/out") == merged) {
        Write("release/out", kPlain);
      } else {
        ++stopped;
      }
      // No file can be renamed without first having a name, and SIGKILL cannot
      // be held off.
      if (signal == std::string("KILL"))
        Shell(
            "cmp release/.slimprof-* <(\"$0\" merge --text in in in) && rm "
            "release/.slimprof-*");
      ExpectOldFileAlone();
    }
  }
  EXPECT_GT(stopped, 0);
}

TEST_F(Faults, ReplacingKeepsLinksAndPermissions) {
  EXPECT_EQ(
      Shell(
          R"(chmod 640 release/out; ln -s release/out link; "$0" merge --text link link -o link; stat -c %F link; stat -c %a release/out; cat link)")
          .out,
      "symbolic link\n640\nf:20:2\n 1: 20\n");
}

}  // namespace
}  // namespace slimprof::test
