#include "demangle/bounded_text.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ctime>
#include <mutex>

namespace slimprof::internal {
namespace {

constexpr size_t kMaxBytes = size_t{64} << 10U;
constexpr timespec kMaxCpuTime = {0, 50'000'000};

struct Attempt {
  sigjmp_buf give_up;
  size_t size = 0;
  std::array<char, kMaxBytes> text;
};

// This thread's, for the signal handler. Null unless a demangler is running.
thread_local Attempt* volatile running_attempt = nullptr;

void GiveUp(int /*signal*/) {
  if (running_attempt != nullptr) siglongjmp(running_attempt->give_up, 1);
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
  // The handler of a signal belongs to the whole process.
  static inline std::mutex handler_mutex;

  std::scoped_lock<std::mutex> lock_{handler_mutex};
  struct sigaction previous_action_ = {};
  sigset_t previous_mask_ = {};
  timer_t timer_ = {};
  bool created_ = false;
  bool armed_ = false;
};

// No frame that the jump leaves has anything to destroy.
bool TryTo(absl::FunctionRef<bool()> work, Attempt& attempt) {
  if (sigsetjmp(attempt.give_up, 0) != 0) {
    running_attempt = nullptr;
    return false;
  }
  running_attempt = &attempt;
  const bool done = work();
  running_attempt = nullptr;
  return done;
}

}  // namespace

void AppendBounded(const char* piece, size_t size, void* /*state*/) {
  Attempt& attempt = *running_attempt;
  if (size > kMaxBytes - attempt.size) siglongjmp(attempt.give_up, 1);
  std::memcpy(attempt.text.data() + attempt.size, piece, size);
  attempt.size += size;
}

std::optional<std::string> BoundedText(bool timed,
                                       absl::FunctionRef<bool()> work) {
  Attempt attempt;
  std::optional<Deadline> deadline;
  if ((timed && !deadline.emplace().armed()) || !TryTo(work, attempt))
    return std::nullopt;
  return std::string(attempt.text.data(), attempt.size);
}

}  // namespace slimprof::internal
