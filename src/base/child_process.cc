#include "base/child_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"

namespace slimprof::internal {
namespace {

absl::StatusOr<pid_t> Spawn(std::vector<std::string>& command,
                            const sigset_t& mask) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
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
    return WithPrefix("cannot run the command", FileError(command[0], error));
  return child;
}

}  // namespace

absl::StatusOr<int> RunChild(std::vector<std::string> command) {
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

}  // namespace slimprof::internal
