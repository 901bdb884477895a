#include "measure/child.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/errors.h"
#include "base/strings.h"

namespace slimprof::bench {

absl::StatusOr<internal::InputPtr> RunInChild(
    absl::FunctionRef<absl::StatusOr<std::string>()> work) {
  const int file = memfd_create("result", MFD_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, "memfd_create");
  const absl::Cleanup close_file = [file] { close(file); };
  const std::string path = absl::StrCat("/proc/self/fd/", file);

  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) return absl::ErrnoToStatus(errno, "fork");
  if (child == 0) {
    const absl::StatusOr<std::string> result = work();
    std::ofstream out(path, std::ios::binary);
    out << (result.ok() ? *result : internal::ToStd(result.status().message()));
    _exit(out.flush() && result.ok() ? EXIT_SUCCESS : EXIT_FAILURE);
  }

  int status = 0;
  if (waitpid(child, &status, 0) < 0) return absl::ErrnoToStatus(errno, "wait");
  if (WIFSIGNALED(status)) {
    return absl::AbortedError(
        absl::StrCat("a measuring process ended: ", strsignal(WTERMSIG(status)),
                     WTERMSIG(status) == SIGKILL ? " (out of memory?)" : ""));
  }
  ASSIGN_OR_RETURN(internal::InputPtr result,
                   internal::Input::Open(path, /*unpack=*/false));
  if (WEXITSTATUS(status) == EXIT_SUCCESS) return result;
  return absl::UnknownError(result->bytes().empty()
                                ? "a measuring process failed"
                                : internal::ToAbsl(result->bytes()));
}

}  // namespace slimprof::bench
