// Inputs and outputs that are not plain files on a local disk.

#include <csignal>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

// A sanitizer stands in for the same calls as the mock.
class FileSystemsUnsanitized : public CliTest {
 protected:
  FileSystemsUnsanitized() {
    Write("samples", kPlain);
    Write("counters", ":ir\nf\n1\n1\n5\n");
    std::filesystem::create_directory("mount");
  }

  // `traits` are those of test/file/mock_system.cc.
  static ProgramResult On(const std::string& traits, const std::string& words,
                          const std::string& before = "umask 027") {
    return Shell(absl::StrCat(before,
                              "; LD_PRELOAD='" SLIMPROF_MOCK_SYSTEM "' ",
                              traits, R"( "$0" )", words));
  }
  static std::string Listing() {
    return Shell("cd mount; ls -A | xargs -r stat -c '%n %a'").out;
  }
};

TEST_F(FileSystemsUnsanitized, ARemoteOutputIsWrittenOnceWithTheUmasksMode) {
  for (const std::string words :
       {"merge samples", "merge counters", "top samples"}) {
    const std::string expected = On("", words).out;
    ASSERT_NE(expected, "");
    EXPECT_EQ(On("MOCK_REMOTE=1", words + " -o mount/out").err, "");
    EXPECT_EQ(ReadFile("mount/out"), expected);
    EXPECT_EQ(Listing(), "out 640\n");
    Write("mount/out", "old");
    EXPECT_EQ(
        On("MOCK_REMOTE=1", words + " -o mount/out", "chmod 604 mount/out").err,
        "");
    EXPECT_EQ(ReadFile("mount/out"), expected);
    EXPECT_EQ(Listing(), "out 604\n");
    std::filesystem::remove("mount/out");
  }
}

TEST_F(FileSystemsUnsanitized, AFailureOrASignalLeavesNoRemoteTemporary) {
  const std::string merge = "merge samples -o mount/out";
  EXPECT_TRUE(Holds(On("MOCK_REMOTE=1 MOCK_FULL_DISK=1", merge).err,
                    "mount/out: No space left"));
  EXPECT_EQ(Listing(), "");
  for (const int number : {SIGTERM, SIGXCPU, SIGUSR1, SIGABRT}) {
    const std::string traits =
        absl::StrCat("MOCK_REMOTE=1 MOCK_SIGNAL=", number);
    EXPECT_EQ(On(traits, merge, "ulimit -c 0").status, 128 + number);
    EXPECT_EQ(Listing(), "");
  }
  // As under nohup.
  EXPECT_EQ(On(absl::StrCat("MOCK_REMOTE=1 MOCK_SIGNAL=", SIGHUP), merge,
               "trap '' HUP")
                .status,
            0);
}

TEST_F(FileSystemsUnsanitized, AFileThatCannotBeMappedIsRead) {
  Out({"merge", "samples", "-o", "binary"});
  Out({"merge", "counters", "-o", "indexed"});
  for (const std::string file : {"samples", "counters", "binary", "indexed"}) {
    const ProgramResult result = On("MOCK_NO_MMAP=1", "merge --text " + file);
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(result.out, Text({file}));
  }
}

using EndlessInput = CliTest;

TEST_F(EndlessInput, IsRefusedByItsFirstBytes) {
  for (const Words& words : {Words{"merge", "/dev/zero"},
                             {"merge", "--instr", "/dev/zero"},
                             {"merge", "-f", "/dev/zero"},
                             {"merge", "@/dev/zero"},
                             {"info", "/dev/zero"}})
    EXPECT_TRUE(
        Fails(words, "/dev/zero: unrecognized format: it begins with zeros"));
  EXPECT_TRUE(Fails({"merge", "/dev/urandom"}, "it is a device"));
  EXPECT_TRUE(
      Holds(Shell(R"(cat /dev/zero | "$0" top -)").err, "begins with zeros"));
}

}  // namespace
}  // namespace slimprof::test
