#include "cli/samples/bisect_runner.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/strings.h"

namespace slimprof::cli {
namespace {

absl::StatusOr<pid_t> Spawn(Words& command, const sigset_t& mask) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes,
                                 arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return internal::WithPrefix("cannot run the command",
                                internal::FileError(command[0], error));
  return child;
}

// The wait status. A command that we interrupted has judged nothing, whatever
// it then returns.
absl::StatusOr<int> RunToEnd(Words& command) {
  std::signal(SIGCHLD, SIG_DFL);  // If ignored, it would never arrive.
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited, number);
  }
  pthread_sigmask(SIG_BLOCK, &awaited, &before);
  const absl::Cleanup restore = [&before] {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  };
  ASSIGN_OR_RETURN(const pid_t child, Spawn(command, before));
  bool interrupted = false;
  int status = 0;
  for (int number = 0;
       number != SIGCHLD || waitpid(child, &status, WNOHANG) == 0;) {
    sigwait(&awaited, &number);
    if (number == SIGCHLD) continue;
    interrupted = true;
    kill(child, number);
  }
  if (interrupted) return absl::CancelledError("interrupted");
  return status;
}

}  // namespace

Words FilesOfJudge(const Words& command) {
  Words files = command;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs.
  const char* folders = std::getenv("PATH");
  if (folders != nullptr && command[0].find('/') == std::string::npos) {
    for (const absl::string_view folder : absl::StrSplit(folders, ':'))
      files.push_back(absl::StrCat(folder, "/", command[0]));
  }
  std::erase_if(files, [](const std::string& file) {
    std::error_code error;
    return !std::filesystem::is_regular_file(file, error);
  });
  return files;
}

absl::StatusOr<Verdict> RunJudge(Words command, const std::string& candidate) {
  constexpr int kSkipStatus = 125;
  constexpr int kNotExecutableStatus = 126;
  constexpr int kNotFoundStatus = 127;
  int placed = 0;
  for (std::string& word : command)
    placed += absl::StrReplaceAll({{"{}", candidate}}, &word);
  if (placed == 0) command.push_back(candidate);
  setenv("SLIMPROF_CANDIDATE", candidate.c_str(),
         1);  // NOLINT(concurrency-mt-unsafe): no other thread runs.
  ASSIGN_OR_RETURN(const int status, RunToEnd(command));
  if (!WIFEXITED(status))
    return absl::AbortedError(
        absl::StrCat("the command died of signal ", WTERMSIG(status)));
  const int code = WEXITSTATUS(status);
  if (code == kNotExecutableStatus || code == kNotFoundStatus) {
    return absl::AbortedError(absl::StrCat(
        "the command exited with ", code, ", as a shell does for a program ",
        code == kNotFoundStatus ? "that is missing" : "that it cannot run"));
  }
  if (code > kSkipStatus)
    return absl::AbortedError(absl::StrCat("the command exited with ", code));
  if (code == kSkipStatus) return Verdict::kSkip;
  return code == 0 ? Verdict::kGood : Verdict::kBad;
}

}  // namespace slimprof::cli
