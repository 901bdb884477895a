#include "io/input.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/status_macros.h"
#include "base/strings.h"

namespace slimprof::internal {
namespace {

// A multiple of any page size, and large enough to make system calls rare.
constexpr size_t kReleaseBytes = size_t{512} << 10U;

absl::StatusOr<std::string> ReadToEnd(int file, const std::string& path) {
  constexpr size_t kStep = size_t{1} << 16U;
  std::string bytes;
  for (size_t size = 0;;) {
    bytes.resize(size + kStep);
    const ssize_t got = read(file, bytes.data() + size, kStep);
    if (got < 0 && errno != EINTR) return FileError(path, errno);
    if (got == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (got > 0) size += got;
  }
}

}  // namespace

absl::StatusOr<InputPtr> Input::Open(const std::string& path) {
  const int file = path == "-" ? dup(STDIN_FILENO)
                               : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return FileError(path, errno);
  const absl::Cleanup close_file = [file] { close(file); };
  struct stat info = {};
  if (fstat(file, &info) != 0) return FileError(path, errno);
  if (!S_ISREG(info.st_mode) || info.st_size == 0 || path == "-") {
    ASSIGN_OR_RETURN(std::string bytes, ReadToEnd(file, path));
    return FromBytes(std::move(bytes), path);
  }
  std::shared_ptr<Input> input(new Input);
  input->name_ = PrintablePath(path);
  const auto size = static_cast<size_t>(info.st_size);
  const void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (mapping == MAP_FAILED) return FileError(path, errno);
  input->bytes_ = {static_cast<const char*>(mapping), size};
  input->mapped_ = true;
  return input;
}

InputPtr Input::FromBytes(std::string bytes, const std::string& name) {
  std::shared_ptr<Input> input(new Input);
  input->name_ = PrintablePath(name);
  input->owned_ = std::move(bytes);
  input->bytes_ = input->owned_;
  return input;
}

Input::~Input() {
  if (mapped_) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

// Both ends round down, so that consecutive parts release everything.
void Input::Release(std::string_view part) const {
  if (!mapped_ || part.empty()) return;
  const auto offset = static_cast<size_t>(part.data() - bytes_.data());
  const size_t begin = offset / kReleaseBytes * kReleaseBytes;
  const size_t end = (offset + part.size()) / kReleaseBytes * kReleaseBytes;
  if (begin == end) return;
  madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
}

void Input::AddMemoryUsage(MemoryUsage& usage) const {
  if (mapped_) {
    usage.mapped += bytes_.size();
  } else {
    usage.records += owned_.size();
    usage.slack += owned_.capacity() - owned_.size();
  }
}

}  // namespace slimprof::internal
