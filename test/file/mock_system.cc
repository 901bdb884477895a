// Preloaded into a program, this makes a local folder act as other file systems
// do. Each variable of the environment turns on one trait.
//
//   MOCK_REMOTE       No O_TMPFILE, as on NFS and FUSE. A new file can neither
//   be
//                     read back, as under rclone, nor written once it is
//                     unlinked, as under hard_remove.
//   MOCK_NO_MMAP      No file can be mapped.
//   MOCK_FULL_DISK    No new file can be written.
//   MOCK_SIGNAL=N     That signal arrives when a new file is first written.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>

namespace {

struct stat newest_file;

bool IsOn(const char* trait) { return std::getenv(trait) != nullptr; }

int Fail(int error) {
  errno = error;
  return -1;
}

bool IsNew(int file, struct stat& info) {
  return fstat(file, &info) == 0 && info.st_ino == newest_file.st_ino &&
         info.st_dev == newest_file.st_dev;
}

}  // namespace

// NOLINTBEGIN: the C library has chosen these signatures.
extern "C" {

int open(const char* path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (unnamed && IsOn("MOCK_REMOTE")) return Fail(EOPNOTSUPP);
  const bool creates = unnamed || (flags & O_CREAT) != 0;
  va_list rest;
  va_start(rest, flags);
  const int mode = creates ? va_arg(rest, int) : 0;
  va_end(rest);
  const auto file =
      static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
  if (creates && file >= 0) fstat(file, &newest_file);
  return file;
}

ssize_t read(int file, void* bytes, size_t size) {
  struct stat info = {};
  if (IsOn("MOCK_REMOTE") && IsNew(file, info)) return Fail(EPERM);
  return syscall(SYS_read, file, bytes, size);
}

ssize_t write(int file, const void* bytes, size_t size) {
  struct stat info = {};
  if (IsNew(file, info)) {
    if (IsOn("MOCK_FULL_DISK")) return Fail(ENOSPC);
    if (const char* number = std::getenv("MOCK_SIGNAL"))
      std::raise(std::atoi(number));
  }
  if (IsOn("MOCK_REMOTE") && S_ISREG(info.st_mode) && info.st_nlink == 0)
    return Fail(ENOENT);
  return syscall(SYS_write, file, bytes, size);
}

void* mmap(void* at, size_t size, int rights, int flags, int file,
           off_t offset) noexcept {
  if (file >= 0 && IsOn("MOCK_NO_MMAP"))
    return reinterpret_cast<void*>(Fail(ENODEV));
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, at, size, rights, flags, file, offset));
}

}  // extern "C"
// NOLINTEND
