// A mangled name refers back to its own parts, so ten more bytes can double its
// text. abi::__cxa_demangle() cannot be stopped. The same demangler also has an
// entry that hands over its text in pieces and keeps all its state on the
// stack, which makes it safe to jump out of, from the callback or from a
// signal.
//
// A limit on the text does not bound the work: the demangler searches the whole
// pattern of a pack expansion before it prints any of it. Hence the timer.

#include "cli/demangle.h"

#include <sys/time.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <optional>

// In libsupc++, and in no header. Returns 0 on success.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __gcclibcxx_demangle_callback(
    const char* name, void (*append)(const char*, size_t, void*), void* state);

namespace slimprof::cli {
namespace {

constexpr size_t kMaxBytes = size_t{64} << 10U;
constexpr suseconds_t kMaxMicroseconds = 50000;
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

// While it lives, GiveUp() is called when the CPU time has run out.
class Deadline {
 public:
  Deadline() {
    struct sigaction action = {};
    action.sa_handler = GiveUp;
    action.sa_flags = SA_NODEFER;  // The jump restores no signal mask.
    sigaction(SIGVTALRM, &action, &previous_);
    SetTimer(kMaxMicroseconds);
  }
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() {
    SetTimer(0);
    sigaction(SIGVTALRM, &previous_, nullptr);
  }

 private:
  static void SetTimer(suseconds_t microseconds) {
    const itimerval timer = {{}, {0, microseconds}};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  }

  struct sigaction previous_ = {};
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
  if (!name.starts_with("_Z")) return name;  // Else "f" would be "float".
  const size_t suffix = std::min(name.find('.'), name.size());
  const std::string mangled = name.substr(0, suffix);
  const Attempt& attempt = TheAttempt();
  std::optional<Deadline> deadline;
  if (std::ranges::count(mangled, 'S') + std::ranges::count(mangled, 'T') >=
      kManyReferences) {
    deadline.emplace();
  }
  if (!TryToDemangle(mangled.c_str())) return name;
  std::string text(attempt.text.data(), attempt.size);
  if (suffix != name.size()) text += " [" + name.substr(suffix) + "]";
  return text;
}

}  // namespace slimprof::cli
