// Preloaded into a program, this ends its memory at a chosen allocation or
// mapping, counted from when it first opens a file.
//
//   MOCK_MEMORY_ENDS=N    The Nth fails, and all later ones.
//   MOCK_MEMORY_DIPS=N    Only the Nth fails, as a large one does.
//
// With neither, the program prints their number on standard error as it ends.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace {

std::atomic<bool> counting;
std::atomic<int> requests;
int first_refused = INT_MAX;
int last_refused = INT_MAX;

[[gnu::constructor]] void Start() {
  if (const char* number = std::getenv("MOCK_MEMORY_ENDS"))
    first_refused = static_cast<int>(std::strtol(number, nullptr, 10));
  if (const char* number = std::getenv("MOCK_MEMORY_DIPS"))
    first_refused = last_refused =
        static_cast<int>(std::strtol(number, nullptr, 10));
  unsetenv("LD_PRELOAD");  // The program's children are not under test.
}

[[gnu::destructor]] void End() {
  if (first_refused == INT_MAX)
    dprintf(STDERR_FILENO, "requests: %d\n", requests.load());
}

bool Refuses() {
  if (!counting) return false;
  const int request = requests++;
  if (request < first_refused || request > last_refused) return false;
  errno = ENOMEM;
  return true;
}

}  // namespace

// NOLINTBEGIN: the C library has chosen these signatures.
extern "C" {

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);

void* malloc(size_t size) noexcept {
  return Refuses() ? nullptr : __libc_malloc(size);
}
void* calloc(size_t count, size_t size) noexcept {
  return Refuses() ? nullptr : __libc_calloc(count, size);
}
void* realloc(void* block, size_t size) noexcept {
  return Refuses() ? nullptr : __libc_realloc(block, size);
}
void* mmap(void* at, size_t size, int rights, int flags, int file,
           off_t offset) noexcept {
  if (Refuses()) return MAP_FAILED;
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, at, size, rights, flags, file, offset));
}

int open(const char* path, int flags, ...) {
  counting = true;
  va_list rest;
  va_start(rest, flags);
  const int mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE
                       ? va_arg(rest, int)
                       : 0;
  va_end(rest);
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

}  // extern "C"
// NOLINTEND
