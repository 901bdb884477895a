// A file is written with no name, so that however the process ends, nothing is
// left of it. It gets a temporary name only for the moment before it is renamed
// into place, with signals held back. Where a file system has no files without
// names, as NFS and FUSE have not, it has that name from the start.
#include "slimprof/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/errors.h"
#include "base/thread.h"
#include "file/compression/codec.h"
#include "file/descriptor.h"
#include "file/file_mapping.h"
#include "file/file_output.h"
#include "file/input.h"
#include "file/temporary_name.h"

namespace slimprof {
namespace internal {
namespace {

namespace fs = std::filesystem;

class DirectOutput : public Output {
 public:
  explicit DirectOutput(Descriptor file) : file_(std::move(file)) {}

  absl::Status Append(std::string_view bytes) override {
    if (status_.ok()) status_ = file_.Write(bytes);
    return status_;
  }
  absl::Status Commit() override {
    return status_.ok() ? file_.Flush() : status_;
  }

 protected:
  const Descriptor& file() const { return file_; }

 private:
  Descriptor file_;
  absl::Status status_;  // A failed write must not be committed.
};

// What a read-only or sticky folder, or a mount point, answers.
bool ForbidsRenaming(int error) {
  return error == EACCES || error == EPERM || error == EROFS || error == EBUSY;
}

struct Target {
  fs::path path;  // Past any links.
  std::optional<struct stat> old;
  FileOutputOptions options;

  mode_t most() const { return options.most_permissions.value_or(0777) & 0777; }
  // A file that replaces another starts out private.
  mode_t first_mode() const { return (old ? 0600 : 0666) & most(); }

  // Makes a file beside this one, and returns as open() does.
  int CreateBeside(TemporaryName& name) const {
    return name.Take(path.parent_path(), [this](const char* temporary) {
      return open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                  first_mode());
    });
  }
};

class ReplacingOutput final : public DirectOutput {
 public:
  ReplacingOutput(Descriptor file, std::unique_ptr<TemporaryName> name,
                  Target target, bool beside_target)
      : DirectOutput(std::move(file)),
        name_(std::move(name)),
        target_(std::move(target)),
        beside_target_(beside_target) {}

  absl::Status Commit() override {
    absl::Status status = CatchOutOfMemory([this] { return Replace(); });
    name_->Remove();
    return status;
  }

 private:
  absl::Status Replace() {
    RETURN_IF_ERROR(DirectOutput::Commit());
    if (target_.options.keep_if_equal && EqualsTarget())
      return absl::OkStatus();
    if (beside_target_) {
      ASSIGN_OR_RETURN(const bool renamed, Rename());
      if (renamed) return absl::OkStatus();
    }
    return CopyInPlace();
  }

  // A target that cannot be read is simply replaced.
  bool EqualsTarget() const {
    if (!target_.old || target_.old->st_size == 0 ||
        lseek(file().number(), 0, SEEK_CUR) != target_.old->st_size)
      return false;
    const auto ours = Input::Map(file(), file().name());
    const auto old = Input::Open(target_.path, /*decompress=*/false);
    return ours.ok() && old.ok() && (*ours)->bytes() == (*old)->bytes();
  }

  // False if the old file is there to stay.
  absl::StatusOr<bool> Rename() const {
    RETURN_IF_ERROR(Prepare(file()));
    const HeldSignals held;
    if (!name_->path().empty() || Link()) return Rename(file());
    // Without /proc, or without hard links, a file cannot be named afterwards.
    ASSIGN_OR_RETURN(
        const Descriptor copy,
        Descriptor::Adopt(target_.CreateBeside(*name_), file().name()));
    RETURN_IF_ERROR(CopyTo(copy));
    RETURN_IF_ERROR(Prepare(copy));
    return Rename(copy);
  }

  absl::StatusOr<bool> Rename(const Descriptor& named) const {
    if (!name_->RenameTo(target_.path.c_str())) {
      if (target_.old && ForbidsRenaming(errno)) return false;
      return named.LastError();
    }
    // Last, since a file that is given away may be out of our reach. Only a
    // privileged process can do it.
    if (target_.old) {
      std::ignore =
          fchown(named.number(), target_.old->st_uid, static_cast<gid_t>(-1));
    }
    return true;
  }

  absl::Status CopyInPlace() const {
    if (!target_.options.may_copy_in_place ||
        FileMapping::IsMapped(*target_.old)) {
      return FailedPrecondition(
          PrintablePath(file().name()),
          ": it is an input, and cannot be replaced safely, because no file "
          "can be renamed over it; write to another path");
    }
    ASSIGN_OR_RETURN(
        const Descriptor old,
        Descriptor::Adopt(open(target_.path.c_str(), O_WRONLY | O_CLOEXEC),
                          file().name()));
    struct stat from = {};
    struct stat to = {};
    if (fstat(file().number(), &from) != 0 || fstat(old.number(), &to) != 0 ||
        ((to.st_mode & 0777 & ~target_.most()) != 0 &&
         fchmod(old.number(), to.st_mode & target_.most()) != 0)) {
      return old.LastError();
    }
    const HeldSignals held;
    if (from.st_size > to.st_size) {
      const int error =
          posix_fallocate(old.number(), to.st_size, from.st_size - to.st_size);
      if (error != 0) {
        std::ignore = ftruncate(old.number(), to.st_size);
        return FileError(old.name(), error);
      }
    }
    RETURN_IF_ERROR(CopyTo(old));
    if (ftruncate(old.number(), from.st_size) != 0) return old.LastError();
    return Settle(old);
  }

  bool Link() const {
    const std::string from = Cat("/proc/self/fd/", file().number());
    return name_->Take(target_.path.parent_path(), [&from](const char* to) {
      return linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to, AT_SYMLINK_FOLLOW);
    }) == 0;
  }

  absl::Status CopyTo(const Descriptor& copy) const {
    if (lseek(file().number(), 0, SEEK_SET) != 0) return file().LastError();
    std::string buffer(size_t{256} << 10U, '\0');
    for (;;) {
      ASSIGN_OR_RETURN(const size_t size, file().Read(buffer));
      if (size == 0) return absl::OkStatus();
      RETURN_IF_ERROR(copy.Write({buffer.data(), size}));
    }
  }

  // Makes `finished` fit to take the target's place.
  absl::Status Prepare(const Descriptor& finished) const {
    if (target_.old)
      CopyPermissions(target_.path, *target_.old, target_.most(), finished);
    return Settle(finished);
  }

  absl::Status Settle(const Descriptor& finished) const {
    // EINVAL is from a file system that has no such thing.
    if (target_.options.durable && fsync(finished.number()) != 0 &&
        errno != EINVAL) {
      return finished.LastError();
    }
    return finished.Flush();
  }

  std::unique_ptr<TemporaryName> name_;
  Target target_;
  bool beside_target_;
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

absl::StatusOr<std::unique_ptr<Output>> WriteDirectly(
    absl::StatusOr<Descriptor> file) {
  RETURN_IF_ERROR(file.status());
  return std::make_unique<DirectOutput>(*std::move(file));
}

absl::StatusOr<std::unique_ptr<Output>> OpenPlain(
    const std::string& path, const FileOutputOptions& options) {
  if (path == "-")
    return WriteDirectly(
        Descriptor::Duplicate(STDOUT_FILENO, "standard output"));
  struct stat info = {};
  const bool exists = stat(path.c_str(), &info) == 0;
  if (!exists && (errno != ENOENT || path.empty()))
    return FileError(path, errno);
  std::optional<fs::path> followed = FollowLinks(path);
  if (!followed || (exists && !S_ISREG(info.st_mode))) {
    return WriteDirectly(Descriptor::Adopt(
        open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), path));
  }
  if (exists && access(path.c_str(), W_OK) != 0) return FileError(path, errno);
  Target target = {*std::move(followed),
                   exists ? std::optional(info) : std::nullopt, options};
  auto name = std::make_unique<TemporaryName>();
  int number = OpenUnnamed(target.path.parent_path(), target.first_mode());
  if (number < 0) number = target.CreateBeside(*name);
  const bool beside_target = number >= 0;
  if (!beside_target && exists && ForbidsRenaming(errno))
    number = OpenScratch();
  ASSIGN_OR_RETURN(Descriptor file, Descriptor::Adopt(number, path));
  return std::make_unique<ReplacingOutput>(std::move(file), std::move(name),
                                           std::move(target), beside_target);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Output>> OpenFileOutput(
    const std::string& path, const FileOutputOptions& options) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<std::unique_ptr<Output>> {
    ASSIGN_OR_RETURN(std::unique_ptr<Output> output, OpenPlain(path, options));
    const std::optional<Codec> codec = CodecOfPath(path);
    if (!codec) return output;
    return CompressInto(std::move(output), *codec, path);
  });
}

}  // namespace internal

absl::StatusOr<std::unique_ptr<Output>> OpenOutput(const std::string& path) {
  return internal::OpenFileOutput(path, {});
}

}  // namespace slimprof
