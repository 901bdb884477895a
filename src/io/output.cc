// A file is written with no name, so that however the process ends, nothing is
// left of it. It gets a temporary name only for the moment before it is renamed
// into place, with signals held back.
#include "slimprof/output.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/strings.h"
#include "io/file_output.h"

namespace slimprof {
namespace {

namespace fs = std::filesystem;
using internal::FileError;

class DirectOutput : public Output {
 public:
  DirectOutput(int file, std::string name)
      : file_(file), name_(std::move(name)) {}
  DirectOutput(const DirectOutput&) = delete;
  DirectOutput& operator=(const DirectOutput&) = delete;
  ~DirectOutput() override { close(file_); }

  absl::Status Append(std::string_view bytes) override {
    while (!bytes.empty() && status_.ok()) {
      const ssize_t written = write(file_, bytes.data(), bytes.size());
      if (written >= 0) {
        bytes.remove_prefix(written);
      } else if (errno != EINTR) {
        status_ = Error();
      }
    }
    return status_;
  }
  absl::Status Commit() override { return status_; }

 protected:
  int file() const { return file_; }
  absl::Status Error() const { return FileError(name_, errno); }

 private:
  int file_;
  std::string name_;
  absl::Status status_;  // A failed write must not be committed.
};

class ReplacingOutput final : public DirectOutput {
 public:
  ReplacingOutput(int file, std::string name, fs::path target,
                  std::optional<mode_t> mode)
      : DirectOutput(file, std::move(name)),
        target_(std::move(target)),
        mode_(mode) {}

  absl::Status Commit() override {
    if (absl::Status written = DirectOutput::Commit(); !written.ok())
      return written;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const absl::Cleanup restore = [&] {
      pthread_sigmask(SIG_SETMASK, &before, nullptr);
    };
    for (unsigned attempt = 0;; ++attempt) {
      const fs::path temporary =
          target_.parent_path() /
          absl::StrCat(".slimprof-", getpid(), "-", attempt);
      const bool named =
          Link(temporary) || (errno != EEXIST && CopyTo(temporary));
      if (!named && errno == EEXIST) continue;
      if (named && (!mode_ || chmod(temporary.c_str(), *mode_) == 0) &&
          std::rename(temporary.c_str(), target_.c_str()) == 0) {
        return absl::OkStatus();
      }
      absl::Status error = Error();
      unlink(temporary.c_str());
      return error;
    }
  }

 private:
  bool Link(const fs::path& to) const {
    return linkat(AT_FDCWD, absl::StrCat("/proc/self/fd/", file()).c_str(),
                  AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  // For file systems, such as NFS, that cannot name a file afterwards.
  bool CopyTo(const fs::path& to) const {
    const int copy =
        open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (copy < 0) return false;
    off_t offset = 0;
    ssize_t copied = 0;
    do {
      copied = sendfile(copy, file(), &offset, size_t{1} << 30U);
    } while (copied > 0);
    return close(copy) == 0 && copied == 0;
  }

  fs::path target_;
  std::optional<mode_t> mode_;  // Of the file that it replaces.
};

// The file that `path` leads to, whether or not it exists. None if the way goes
// through a descriptor, as /dev/stdout does.
std::optional<fs::path> FollowLinks(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  path = fs::absolute(path, error);
  for (int i = 0; i < kMaxLinks && fs::is_symlink(path, error); ++i) {
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (folder.native().starts_with("/proc/")) return std::nullopt;
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

int OpenUnnamed(const fs::path& folder) {
  int file = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (file >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return file;
  std::string pattern = folder / ".slimprof-XXXXXX";
  file = mkostemp(pattern.data(), O_CLOEXEC);
  if (file >= 0) unlink(pattern.c_str());
  return file;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Output>> OpenOutput(const std::string& path) {
  return internal::OpenFileOutput(path, {});
}

absl::StatusOr<std::unique_ptr<Output>> internal::OpenFileOutput(
    const std::string& path, const FileOutputOptions& /*options*/) {
  if (path == "-") {
    const int file = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (file < 0) return FileError("standard output", errno);
    return std::make_unique<DirectOutput>(file, "standard output");
  }
  struct stat info = {};
  const bool exists = stat(path.c_str(), &info) == 0;
  if (!exists && (errno != ENOENT || path.empty()))
    return FileError(path, errno);
  std::optional<fs::path> target = FollowLinks(path);
  if (!target || (exists && !S_ISREG(info.st_mode))) {
    const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0) return FileError(path, errno);
    return std::make_unique<DirectOutput>(file, path);
  }
  if (exists && access(path.c_str(), W_OK) != 0) return FileError(path, errno);
  const int file = OpenUnnamed(target->parent_path());
  if (file < 0) return FileError(path, errno);
  return std::make_unique<ReplacingOutput>(
      file, path, *std::move(target),
      exists ? std::optional<mode_t>(info.st_mode & 0777U) : std::nullopt);
}

}  // namespace slimprof
