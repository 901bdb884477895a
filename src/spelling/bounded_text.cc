#include "spelling/bounded_text.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ctime>

namespace slimprof::internal::cli {
namespace {

constexpr size_t kMaxBytes = size_t{64} << 10U;
constexpr timespec kMaxCpuTime = {0, 50'000'000};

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
bool TryTo(absl::FunctionRef<bool()> work) {
  if (sigsetjmp(TheAttempt().give_up, 0) != 0) {
    TheAttempt().running = 0;
    return false;
  }
  TheAttempt().size = 0;
  TheAttempt().running = 1;
  const bool done = work();
  TheAttempt().running = 0;
  return done;
}

}  // namespace

void AppendBounded(const char* piece, size_t size, void* /*state*/) {
  Attempt& attempt = TheAttempt();
  if (size > kMaxBytes - attempt.size) siglongjmp(attempt.give_up, 1);
  std::memcpy(attempt.text.data() + attempt.size, piece, size);
  attempt.size += size;
}

std::optional<std::string> BoundedText(bool timed,
                                       absl::FunctionRef<bool()> work) {
  std::optional<Deadline> deadline;
  if ((timed && !deadline.emplace().armed()) || !TryTo(work))
    return std::nullopt;
  return std::string(TheAttempt().text.data(), TheAttempt().size);
}

}  // namespace slimprof::internal::cli
