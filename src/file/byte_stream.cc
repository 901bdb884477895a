#include "file/byte_stream.h"

#include <sys/stat.h>

#include <array>
#include <cstddef>
#include <utility>

#include "base/errors.h"
#include "file/file_mapping.h"

namespace slimprof::internal {
namespace {

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : rest_(bytes) {}

  absl::StatusOr<std::string_view> Next() override {
    return std::exchange(rest_, {});
  }

 private:
  std::string_view rest_;
};

class FileStream final : public ByteStream {
 public:
  FileStream(Descriptor file, const struct stat& info)
      : file_(std::move(file)), info_(info) {}

  absl::StatusOr<std::string_view> Next() override {
    ASSIGN_OR_RETURN(const size_t size, file_.Read(buffer_));
    if (size == 0 && S_ISREG(info_.st_mode)) {
      struct stat now = {};
      if (fstat(file_.number(), &now) != 0) return file_.LastError();
      if (WasModified(info_, now)) return FileChangedError(file_.name());
    }
    const std::string_view piece(buffer_.data(), size);
    if (std::exchange(at_start_, false)) RETURN_IF_ERROR(CheckStart(piece));
    return piece;
  }

 private:
  // A pipe or a device may never end. No format begins with zeros, and the only
  // device that gives an input is a terminal, which gives text.
  absl::Status CheckStart(std::string_view start) const {
    if (S_ISREG(info_.st_mode)) return absl::OkStatus();
    const bool zeros = start.starts_with(std::string_view("\0\0\0\0", 4));
    const bool is_binary_device =
        S_ISCHR(info_.st_mode) && start.find('\0') != std::string_view::npos;
    if (!zeros && !is_binary_device) return absl::OkStatus();
    return InvalidArgument(
        PrintablePath(file_.name()), ": unrecognized format: ",
        zeros ? "it begins with zeros" : "it is a device, and gives no text");
  }

  Descriptor file_;
  struct stat info_;
  bool at_start_ = true;
  std::array<char, size_t{64} << 10U> buffer_;
};

}  // namespace

std::unique_ptr<ByteStream> StreamBytes(std::string_view bytes) {
  return std::make_unique<MemoryStream>(bytes);
}

absl::StatusOr<std::unique_ptr<ByteStream>> StreamFile(Descriptor file) {
  struct stat info = {};
  if (fstat(file.number(), &info) != 0) return file.LastError();
  return std::make_unique<FileStream>(std::move(file), info);
}

}  // namespace slimprof::internal
