#include "cli/framework/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <string_view>
#include <tuple>

#include "base/strings.h"
#include "file/descriptor.h"
#include "file/file_mapping.h"
#include "file/temporary_name.h"

namespace slimprof::internal::cli {
namespace {

// The handlers that ours replaced, such as a sanitizer's, by signal number.
std::array<struct sigaction, NSIG> earlier_actions;

// Safe in a signal handler, and when memory has run out.
void PrintError(std::string_view message, std::string_view more = {}) {
  for (const std::string_view part : {{"error: "}, message, more, {"\n"}})
    WriteAll(STDERR_FILENO, part);
}

void OnCrash(int number, siginfo_t* info, void* /*context*/) {
  const bool had_no_memory = errno == ENOMEM;
  TemporaryName::RemoveAll();
  const bool is_fault = info->si_code > 0;
  const std::string_view file = FileMapping::BlameCrash(
      number == SIGBUS && is_fault ? info->si_addr : nullptr);
  if (!file.empty()) {
    PrintError(file,
               ": the file has changed since it was opened, or cannot be read");
    _exit(1);
  }
  // libdw uses some allocations unchecked, and glibc aborts if it cannot note
  // the destructor of a thread-local object.
  if (had_no_memory && (is_fault || info->si_pid == getpid())) {
    PrintError("out of memory");
    _exit(1);
  }
  sigaction(number, &earlier_actions[number], nullptr);
  // A fault comes again by itself.
  if (!is_fault) std::raise(number);
}

std::terminate_handler earlier_terminate;

// Memory may run out where no exception can pass, as in a destructor.
[[noreturn]] void OnTerminate() {
  try {
    if (const std::exception_ptr thrown = std::current_exception())
      std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    TemporaryName::RemoveAll();
    PrintError("out of memory");
    _exit(1);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next line tells of it.
  }
  earlier_terminate();
  std::abort();
}

void OnStop(int number) {
  TemporaryName::RemoveAll();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void RemoveTemporariesOnStop() {
  for (const int number :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) == 0 &&
        action.sa_handler == SIG_DFL)
      std::signal(number, OnStop);
  }
}

// open() takes the lowest free number. Reading standard input and writing
// standard output must still fail, the latter through /dev/stdout too.
void OccupyStandardDescriptors() {
  for (const auto& [number, path, flags] :
       {std::tuple(STDIN_FILENO, "/dev/null", O_WRONLY),
        std::tuple(STDOUT_FILENO, "/", O_PATH),
        std::tuple(STDERR_FILENO, "/dev/null", O_WRONLY)}) {
    if (fcntl(number, F_GETFD) < 0) open(path, flags);
  }
}

}  // namespace

void PrepareProcess() {
  OccupyStandardDescriptors();
  // A write then fails with a cause, and a reader of the warnings that leaves
  // early stops nothing. A child does not inherit a handler, as it would
  // SIG_IGN.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int) {});
  RemoveTemporariesOnStop();
  std::atexit(TemporaryName::RemoveAll);  // libdw exits if it has no memory.
  earlier_terminate = std::set_terminate(OnTerminate);
  FileMapping::RememberChanges();
  // Bytes that change after they were checked can cause any of these.
  struct sigaction action = {};
  action.sa_sigaction = OnCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGBUS, SIGSEGV, SIGABRT})
    sigaction(number, &action, &earlier_actions[number]);
}

absl::Status CheckInputsUnchanged() { return FileMapping::CheckAll(); }

int Conclude(const absl::Status& status) {
  // A changed input explains whatever else went wrong.
  absl::Status outcome = status.ok() ? status : CheckInputsUnchanged();
  outcome.Update(status);
  if (outcome.ok()) return 0;
  const std::string_view message = ToStd(outcome.message());
  if (message.ends_with(std::strerror(EPIPE))) {
    // The reader has seen enough, so end as any filter does.
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  }
  PrintError(message);
  return 1;
}

}  // namespace slimprof::internal::cli
