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
    return std::string_view(buffer_.data(), size);
  }

 private:
  Descriptor file_;
  struct stat info_;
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
