// Outputs in awkward places, and on file systems that refuse things.

#include "slimprof/output.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "base/errors.h"
#include "file/descriptor.h"
#include "file/file_output.h"
#include "file/input.h"
#include "gtest/gtest.h"
#include "support/checks.h"

namespace slimprof::test {
namespace {

using internal::Descriptor;
using internal::FileOutputOptions;

struct Refusal {
  uint32_t system_call;
  uint32_t error;
};
using Refusals = std::vector<Refusal>;

// What a file that is a mount point gives.
Refusals NoRenaming() {
  return {
      {SYS_renameat2, EBUSY},
#ifdef SYS_rename
      {SYS_rename, EBUSY},
#endif
#ifdef SYS_renameat
      {SYS_renameat, EBUSY},
#endif
  };
}

// Makes those calls fail for the rest of this thread's life.
void Refuse(const Refusals& refusals) {
  std::vector<sock_filter> filter = {{BPF_LD | BPF_W | BPF_ABS, 0, 0, 0}};
  for (const auto& [system_call, error] : refusals) {
    filter.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, system_call});
    filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error});
  }
  filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog program = {static_cast<uint16_t>(filter.size()),
                              filter.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

class FileOutput : public testing::Test {
 protected:
  absl::Status Replace(const std::string& bytes, const Refusals& refusals = {},
                       const FileOutputOptions& options = {}) const {
    ASSIGN_OR_RETURN(const auto output,
                     internal::OpenFileOutput(path_, options));
    RETURN_IF_ERROR(output->Append(bytes));
    absl::Status status;
    std::thread([&] {
      Refuse(refusals);
      status = output->Commit();
    }).join();
    return status;
  }

  // Runs in the folder, where the file is `out`.
  std::string Shell(const std::string& script) const {
    const ProgramResult result =
        RunProgram({"bash", "-ec", R"(cd "$0"; )" + script, dir_.path()});
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }
  void ExpectAlone(const std::string& content) const {
    EXPECT_EQ(Shell("ls -A; cat out"), "out\n" + content);
  }
  const std::string& path() const { return path_; }

 private:
  TempDir dir_;
  std::string path_ = dir_.Write("out", "old");
};

TEST_F(FileOutput, WhereRenamingIsImpossibleItIsCopiedInPlace) {
  for (const char* content : {"a longer one", "x"}) {
    EXPECT_OK(Replace(content, NoRenaming()));
    ExpectAlone(content);
  }
  Shell("chmod 664 out");
  EXPECT_OK(Replace("y", NoRenaming(), {.most_permissions = 0640}));
  EXPECT_EQ(Shell("stat -c %a out"), "640\n");
}

TEST_F(FileOutput, ACopyInPlaceReservesItsSpaceFirst) {
  Refusals refusals = NoRenaming();
  refusals.push_back({SYS_fallocate, ENOSPC});
  EXPECT_ERROR(Replace("a longer one", refusals), "out: No space");
  ExpectAlone("old");
}

TEST_F(FileOutput, AnInputIsNeverOverwrittenInPlace) {
  EXPECT_ERROR(Replace("new", NoRenaming(), {.may_copy_in_place = false}),
               "it is an input");
  const auto mapped =
      Value(internal::Input::Open(path(), /*decompress=*/false));
  EXPECT_ERROR(Replace("new", NoRenaming()), "it is an input");
  ExpectAlone("old");
}

TEST_F(FileOutput, AFileSystemWithoutModesOrLinks) {
  Shell("chmod 640 out");
  EXPECT_OK(Replace("copied", {{SYS_linkat, EPERM}}));
  ExpectAlone("copied");
  EXPECT_EQ(Shell("stat -c %a out"), "640\n");
  EXPECT_OK(Replace("new", {{SYS_fchmod, EPERM}, {SYS_fchown, EPERM}}));
  ExpectAlone("new");
  EXPECT_EQ(Shell("stat -c %a out"), "600\n");
}

TEST_F(FileOutput, ALateWriteErrorLeavesTheOldFile) {
  EXPECT_ERROR(Replace("new", {{SYS_fsync, EIO}}), "Input/output error");
  EXPECT_ERROR(Replace("new", {{SYS_close, EDQUOT}}), "quota");
  ExpectAlone("old");
  EXPECT_OK(Replace("new", {{SYS_fsync, EIO}}, {.durable = false}));
}

TEST_F(FileOutput, PermissionsCanBeCapped) {
  Shell("chmod 664 out");
  EXPECT_OK(Replace("new", {}, {.most_permissions = 0640}));
  EXPECT_EQ(Shell("stat -c %a out; rm out"), "640\n");
  EXPECT_OK(Replace("new", {}, {.most_permissions = 0600}));
  EXPECT_EQ(Shell("stat -c %a out"), "600\n");
}

TEST_F(FileOutput, TheOwnerIsKeptWhereThatIsAllowed) {
  if (chown(path().c_str(), 1234, 4321) != 0)
    GTEST_SKIP() << "needs the right to give files away";
  Shell("chmod 664 out");
  EXPECT_OK(Replace("new"));
  EXPECT_EQ(Shell("stat -c '%u:%g %a' out"), "1234:4321 664\n");
  // Our own group must not gain the right to write.
  EXPECT_OK(Replace("new", {{SYS_fchown, EPERM}}));
  EXPECT_EQ(Shell("stat -c %a out"), "644\n");
}

TEST_F(FileOutput, AnAccessControlListIsKeptAndNoneIsGained) {
  if (!HasProgram("setfacl") ||
      RunProgram({"setfacl", "-m", "u:1234:rw,g::-,o::-", path()}).status != 0)
    GTEST_SKIP() << "needs access control lists";
  for (const char* setup : {"true", "setfacl -b out; chmod 660 out"}) {
    Shell(std::string("setfacl -dm u:4321:rwx .; ") + setup);
    const std::string before = Shell("getfacl -n out");
    EXPECT_OK(Replace("new"));
    EXPECT_EQ(Shell("getfacl -n out"), before);
  }
}

TEST_F(FileOutput, NoFileTakesAStandardDescriptor) {
  const auto saved = Value(Descriptor::Duplicate(STDERR_FILENO, "saved"));
  close(STDERR_FILENO);
  const auto output = OpenOutput(path());
  const auto input = Descriptor::OpenToRead(path());
  const bool is_free = fcntl(STDERR_FILENO, F_GETFD) < 0;
  dup2(saved.number(), STDERR_FILENO);
  EXPECT_OK(output);
  EXPECT_OK(input);
  EXPECT_TRUE(is_free);
}

TEST(Pipes, ThatDoNotBlockAreWaitedFor) {
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const auto reader = Value(Descriptor::Adopt(ends[0], "pipe"));
  const std::string sent(size_t{1} << 20U, 'x');
  const std::jthread writer([&] {
    EXPECT_OK(Value(Descriptor::Adopt(ends[1], "pipe")).Write(sent));
  });
  std::string received;
  std::string buffer(size_t{1} << 16U, '\0');
  while (const size_t size = Value(reader.Read(buffer)))
    received.append(buffer, 0, size);
  EXPECT_TRUE(SameBytes(received, sent));
}

}  // namespace
}  // namespace slimprof::test
