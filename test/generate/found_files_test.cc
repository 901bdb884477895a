// The files that a command finds for itself: debug files, split units, sources.

#include <string>

#include "absl/strings/str_cat.h"
#include "generate/generate_test.h"

namespace slimprof::test {
namespace {

class FoundFiles : public GenerateTest {
 protected:
  // The debug information of "app" is in "app.debug" and "app.dwo".
  void SetUp() override {
    GenerateTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    Run(Split("clang-22 -O2 -g -gsplit-dwarf -c " +
              Write("app.c", bench::RandomProgram(1, 5))));
    Run(Split("clang-22 -Wl,--build-id app.o -o app"));
    Record(false, 100);
    Run(Split("objcopy --only-keep-debug app app.debug"));
    Run(Split("objcopy --strip-debug --add-gnu-debuglink=app.debug app"));
    Out(Split("generate app data -o app.prof"));
  }

  static void ExpectKept(const std::string& command, const std::string& file) {
    const std::string before = ReadFile(file);
    EXPECT_TRUE(Fails(Split(command + " -o " + file),
                      file + ": the output would replace"));
    EXPECT_TRUE(SameBytes(ReadFile(file), before));
  }

  const Words commands_ = {"generate app data", "check --binary=app app.prof",
                           "top --binary=app app.prof",
                           "peek --binary=app app.prof main"};
};

TEST_F(FoundFiles, AreNeverReplaced) {
  for (const std::string& command : commands_) {
    ExpectKept(command, "app.debug");
    ExpectKept(command, "app.dwo");
    Out(Split(command + " -o " + Write("unread", "old")));
  }
  std::filesystem::create_symlink("app.c", "link");
  ExpectKept(commands_.back(), "app.c");
  ExpectKept(commands_.back(), "link");
  // Without a binary, an ELF file is an output like any other.
  Out(Split("merge app.prof -o app.o"));
}

TEST_F(FoundFiles, OneThatIsCutIsNotCalledMissing) {
  for (const std::string file : {"app.dwo", "app.debug"}) {
    std::filesystem::resize_file(file, 200);
    for (const std::string& command : commands_) {
      const ProgramResult result = Slimprof(Split(command));
      EXPECT_TRUE(
          Holds(result.out + result.err, file + ": byte 200: the file is cut"))
          << command;
    }
  }
}

TEST_F(FoundFiles, ASplitUnitOfAnotherBuildIsNotCalledMissing) {
  Run(Split("clang-22 -O2 -g -gsplit-dwarf -c " +
            Write("app.c", bench::RandomProgram(2, 5))));
  EXPECT_TRUE(Fails(Split(commands_[0]), "app.dwo: it is of another build"));
}

TEST_F(FoundFiles, TooFewDescriptorsAreTheCause) {
  for (const std::string& command : commands_) {
    const ProgramResult whole = Slimprof(Split(command));
    int failures = 0;
    for (int limit = 4; limit < 12; ++limit) {
      const ProgramResult result =
          Shell(absl::StrCat("for ((n = 3; n < 12; n++)); do eval \"exec "
                             "$n>&-\"; done; ulimit -n ",
                             limit, R"(; exec "$0" )", command));
      if (result.out == whole.out && result.err == whole.err) continue;
      ++failures;
      EXPECT_TRUE(Holds(result.out + result.err, "Too many open files"))
          << command << " " << limit;
    }
    EXPECT_GT(failures, 0);
    EXPECT_LT(failures, 8);
  }
}

}  // namespace
}  // namespace slimprof::test
