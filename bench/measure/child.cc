#include "measure/child.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <new>

#include "base/errors.h"
#include "file/descriptor.h"

namespace slimprof::bench {
namespace {

using internal::Descriptor;

constexpr int kOutOfMemoryExit = 2;
constexpr int kResultTooLargeExit = 3;
constexpr const char* kResultName = "the result of a pass";

// A full disk and too many open files have the same code.
bool IsOutOfMemory(const absl::Status& status) {
  const std::string_view message = internal::ToStd(status.message());
  return absl::IsResourceExhausted(status) &&
         (message.ends_with("out of memory") ||
          message.ends_with(std::strerror(ENOMEM)));
}

// `work` writes to the descriptor that it is given, and returns an exit status.
absl::StatusOr<internal::InputPtr> Fork(absl::FunctionRef<int(int)> work,
                                        int& exit_status) {
  ASSIGN_OR_RETURN(
      const Descriptor file,
      Descriptor::Adopt(memfd_create("result", MFD_CLOEXEC), kResultName));
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) return absl::ErrnoToStatus(errno, "fork");
  if (child == 0) {
    // The child ends with its parent, which may be gone already.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(getppid() == parent ? work(file.number()) : EXIT_FAILURE);
  }
  int status = 0;
  if (waitpid(child, &status, 0) < 0) return absl::ErrnoToStatus(errno, "wait");
  // That is how the kernel ends a process when it has no memory left.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    return internal::ResourceExhausted("out of memory (killed)");
  if (WIFSIGNALED(status))
    return absl::AbortedError(
        internal::Cat("crashed: ", strsignal(WTERMSIG(status))));
  exit_status = WEXITSTATUS(status);
  return internal::Input::Open(internal::Cat("/proc/self/fd/", file.number()),
                               /*decompress=*/false);
}

}  // namespace

void ExitOutOfMemory() { _exit(kOutOfMemoryExit); }

absl::StatusOr<internal::InputPtr> RunInChild(
    absl::FunctionRef<absl::StatusOr<std::string>()> work) {
  const auto run = [work](int file) {
    // If the kernel must end a process, it should be this one.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    std::set_new_handler(ExitOutOfMemory);
    const absl::StatusOr<std::string> result = internal::CatchOutOfMemory(work);
    if (IsOutOfMemory(result.status())) ExitOutOfMemory();
    const bool written = internal::WriteAll(
        file,
        result.ok() ? *result : internal::ToStd(result.status().message()));
    if (!written)
      return errno == EFBIG ? kResultTooLargeExit : kOutOfMemoryExit;
    return result.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
  };
  int exit_status = 0;
  ASSIGN_OR_RETURN(internal::InputPtr result, Fork(run, exit_status));
  if (exit_status == EXIT_SUCCESS) return result;
  if (exit_status == kOutOfMemoryExit) return internal::OutOfMemoryError();
  if (exit_status == kResultTooLargeExit)
    return absl::UnknownError(
        internal::FileError(kResultName, EFBIG).message());
  if (result->bytes().empty())
    return absl::AbortedError(
        internal::Cat("exited with status ", exit_status));
  return absl::UnknownError(internal::ToAbsl(result->bytes()));
}

absl::StatusOr<std::string> OutputOf(std::vector<std::string> command) {
  const auto run = [&command](int file) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    execv(words[0], words.data());
    std::perror(words[0]);
    return EXIT_FAILURE;
  };
  int exit_status = 0;
  ASSIGN_OR_RETURN(const internal::InputPtr output, Fork(run, exit_status));
  return std::string(output->bytes());
}

}  // namespace slimprof::bench
