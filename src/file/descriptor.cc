#include "file/descriptor.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/errors.h"
#include "base/thread.h"
#include "file/read_watch.h"

namespace slimprof::internal {
namespace {

constexpr int kFirstFreeNumber = STDERR_FILENO + 1;

// After a call that failed: whether to repeat it, once the file is ready.
bool WaitToRetry(int number, decltype(pollfd::events) event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request = {.fd = number, .events = event};
  return poll(&request, 1, -1) >= 0 || errno == EINTR;
}

// Overlayfs lacked O_TMPFILE before Linux 6.10, but its files are those of a
// local disk, which outlive their names. A file on FUSE need not.
int OpenUnlinkedOnOverlay(const std::filesystem::path& folder) {
  struct statfs system = {};
  if (statfs(folder.c_str(), &system) != 0 ||
      system.f_type != OVERLAYFS_SUPER_MAGIC)
    return -1;
  std::string pattern = folder / ".slimprof-XXXXXX";
  const HeldSignals held;
  const int file = mkostemp(pattern.data(), O_CLOEXEC);
  if (file >= 0) unlink(pattern.c_str());
  return file;
}

}  // namespace

absl::StatusOr<Descriptor> Descriptor::Adopt(int number,
                                             std::string_view name) {
  if (number < 0) return FileError(name, errno);
  Descriptor file(number);
  if (number < kFirstFreeNumber) return Duplicate(number, name);
  file.name_ = name;
  return file;
}

absl::StatusOr<Descriptor> Descriptor::Duplicate(int number,
                                                 std::string_view name) {
  Descriptor file(fcntl(number, F_DUPFD_CLOEXEC, kFirstFreeNumber));
  if (file.number_ < 0) return FileError(name, errno);
  file.name_ = name;
  return file;
}

absl::StatusOr<Descriptor> Descriptor::OpenToRead(const std::string& path) {
  absl::StatusOr<Descriptor> file = OpenToInspect(path);
  if (file.ok()) NoteRead(file->number());
  return file;
}

absl::StatusOr<Descriptor> Descriptor::OpenToInspect(const std::string& path) {
  if (path == "-") return Duplicate(STDIN_FILENO, path);
  return Adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

absl::Status Descriptor::LastError() const { return FileError(name_, errno); }

absl::StatusOr<size_t> Descriptor::Read(std::span<char> buffer) const {
  for (;;) {
    const ssize_t got = read(number_, buffer.data(), buffer.size());
    if (got >= 0) return static_cast<size_t>(got);
    if (!WaitToRetry(number_, POLLIN)) return LastError();
  }
}

absl::Status Descriptor::Write(std::string_view bytes) const {
  return WriteAll(number_, bytes) ? absl::OkStatus() : LastError();
}

absl::Status Descriptor::Flush() const {
  const int copy = fcntl(number_, F_DUPFD_CLOEXEC, kFirstFreeNumber);
  return copy >= 0 && close(copy) == 0 ? absl::OkStatus() : LastError();
}

bool WriteAll(int number, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(number, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (!WaitToRetry(number, POLLOUT)) {
      return false;
    }
  }
  return true;
}

int OpenUnnamed(const std::string& folder, mode_t mode) {
  return open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
}

// A container may have no folder at all that can be written to.
int OpenScratch() {
  std::error_code error;
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path(error);
  int file = OpenUnnamed(folder, 0600);
  if (file < 0) file = OpenUnlinkedOnOverlay(folder);
  return file >= 0 ? file : memfd_create("slimprof", MFD_CLOEXEC);
}

}  // namespace slimprof::internal
