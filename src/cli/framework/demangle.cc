// A mangled name refers back to its own parts, so ten more bytes can double its
// text. abi::__cxa_demangle() cannot be stopped. The same demangler also has an
// entry that hands over its text in pieces and keeps all its state on the
// stack, which makes it safe to jump out of, from the callback or from a
// signal.
//
// A limit on the text does not bound the work: the demangler searches the whole
// pattern of a pack expansion before it prints any of it. Hence the timer.

#include "cli/framework/demangle.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <ctime>
#include <optional>

// In libsupc++, and in no header. Returns 0 on success.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __gcclibcxx_demangle_callback(
    const char* name, void (*append)(const char*, size_t, void*), void* state);

namespace slimprof::internal::cli {
namespace {

constexpr size_t kMaxBytes = size_t{64} << 10U;
constexpr timespec kMaxCpuTime = {0, 50'000'000};
// Fewer references cannot multiply the work enough to be worth a timer.
constexpr ptrdiff_t kManyReferences = 20;

struct Attempt {
  sigjmp_buf give_up;
  volatile std::sig_atomic_t running = 0;
  size_t size = 0;
  std::array<char, kMaxBytes> text;
};

// Static, since a signal handler needs it.
Attempt& TheAttempt() {
  static Attempt attempt;
  return attempt;
}

void GiveUp(int /*signal*/) {
  if (TheAttempt().running != 0) siglongjmp(TheAttempt().give_up, 1);
}

void Append(const char* piece, size_t size, void* /*state*/) {
  Attempt& attempt = TheAttempt();
  if (size > kMaxBytes - attempt.size) siglongjmp(attempt.give_up, 1);
  std::memcpy(attempt.text.data() + attempt.size, piece, size);
  attempt.size += size;
}

// While it lives, GiveUp() is called when this thread's CPU time has run out.
// The signal must reach no other thread, which could not make the jump.
class Deadline {
 public:
  Deadline() {
    struct sigaction action = {};
    action.sa_handler = GiveUp;
    sigaction(SIGVTALRM, &action, &previous_action_);
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarm, &previous_mask_);
    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGVTALRM;
    event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
    created_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
    const itimerspec limit = {{}, kMaxCpuTime};
    armed_ = created_ && timer_settime(timer_, 0, &limit, nullptr) == 0;
  }
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() {
    if (created_) timer_delete(timer_);
    sigaction(SIGVTALRM, &previous_action_, nullptr);
    pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
  }

  bool armed() const { return armed_; }

 private:
  struct sigaction previous_action_ = {};
  sigset_t previous_mask_ = {};
  timer_t timer_ = {};
  bool created_ = false;
  bool armed_ = false;
};

// No frame that the jump leaves has anything to destroy.
bool TryToDemangle(const char* name) {
  if (sigsetjmp(TheAttempt().give_up, 0) != 0) {
    TheAttempt().running = 0;
    return false;
  }
  TheAttempt().size = 0;
  TheAttempt().running = 1;
  const int error = __gcclibcxx_demangle_callback(name, Append, nullptr);
  TheAttempt().running = 0;
  return error == 0;
}

}  // namespace

std::string Demangle(const std::string& name) {
  // An instrumentation profile puts its file before a local function.
  if (const size_t end = name.find_last_of(";:"); end != std::string::npos)
    return name.substr(0, end + 1) + Demangle(name.substr(end + 1));
  if (!name.starts_with("_Z")) return name;  // Else "f" would be "float".
  const size_t suffix = std::min(name.find('.'), name.size());
  const std::string mangled = name.substr(0, suffix);
  const Attempt& attempt = TheAttempt();
  std::optional<Deadline> deadline;
  if (std::ranges::count(mangled, 'S') + std::ranges::count(mangled, 'T') >=
      kManyReferences) {
    if (!deadline.emplace().armed()) return name;
  }
  if (!TryToDemangle(mangled.c_str())) return name;
  std::string text(attempt.text.data(), attempt.size);
  if (suffix != name.size()) text += " [" + name.substr(suffix) + "]";
  return text;
}

}  // namespace slimprof::internal::cli
