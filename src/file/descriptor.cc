#include "file/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/errors.h"

namespace slimprof::internal {
namespace {

constexpr int kFirstFreeNumber = STDERR_FILENO + 1;

// After a call that failed: whether to repeat it, once the file is ready.
bool WaitToRetry(int number, decltype(pollfd::events) event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request = {.fd = number, .events = event};
  return poll(&request, 1, -1) >= 0 || errno == EINTR;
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
  int file = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (file >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return file;
  std::string pattern = std::filesystem::path(folder) / ".slimprof-XXXXXX";
  file = mkostemp(pattern.data(), O_CLOEXEC);
  if (file >= 0) unlink(pattern.c_str());
  return file;
}

// A container may have no folder at all that can be written to.
int OpenScratch() {
  std::error_code error;
  const int file =
      OpenUnnamed(std::filesystem::temp_directory_path(error), 0600);
  return file >= 0 ? file : memfd_create("slimprof", MFD_CLOEXEC);
}

}  // namespace slimprof::internal
