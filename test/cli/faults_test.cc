// Whatever stops a merge, the profile that it would replace stays whole.

#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

class Faults : public CliTest {
 protected:
  Faults() {
    Dice dice(1);
    Write("in", RandomText(dice, {.functions = 4000, .names = 9000}));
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
  ExpectReported(
      "chmod a-w release; " + user +
          R"("$0" merge in -o release/out; status=$?; chmod u+w release; exit $status)",
      "release/out: Permission denied");
  ExpectReported(R"("$0" merge in -o release/missing/out)", "No such file");
}

TEST_F(Faults, AClosedPipe) {
  ExpectReported(R"("$0" merge --text in | true; exit "${PIPESTATUS[0]}")",
                 "Broken pipe");
}

TEST_F(Faults, NoMemoryUnsanitized) {
  ExpectReported(
      R"(yes ' 1: 1' | (ulimit -v 300000; "$0" merge in - -o release/out))",
      "out of memory");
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
