#include "file/read_watch.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "file/descriptor.h"
#include "file/file_mapping.h"

namespace slimprof::internal {
namespace {

struct ReadWatch {
  bool is_elf = false;
  struct stat file = {};
  std::atomic<bool> was_read = false;
  std::atomic<bool> binary_was_read = false;
};

// By path.
std::map<std::string, ReadWatch>& ReadWatches() {
  static std::map<std::string, ReadWatch> watches;
  return watches;
}

std::vector<struct stat>& EarlierReads() {
  static std::vector<struct stat> files;
  return files;
}

}  // namespace

void NoteEarlierRead(const std::string& path) {
  struct stat info = {};
  if (stat(path.c_str(), &info) == 0) EarlierReads().push_back(info);
}

void WatchReadsOf(const std::string& path) {
  struct stat info = {};
  if (path == "-" || stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode))
    return;
  ReadWatch& watch = ReadWatches()[path];
  watch.file = info;
  const absl::StatusOr<Descriptor> file = Descriptor::OpenToInspect(path);
  std::array<char, 4> magic = {};
  watch.is_elf = file.ok() && file->Read(magic).ok() &&
                 std::string_view(magic.data(), magic.size()) == "\177ELF";
  watch.was_read = std::ranges::any_of(
      EarlierReads(),
      [&info](const struct stat& read) { return IsSameFile(read, info); });
}

void NoteRead(int descriptor) {
  for (auto& [path, watch] : ReadWatches()) {
    struct stat info = {};
    if (fstat(descriptor, &info) == 0 && IsSameFile(info, watch.file))
      watch.was_read = true;
  }
}

void NoteReadOfBinary() {
  for (auto& [path, watch] : ReadWatches()) {
    if (watch.is_elf) watch.binary_was_read = true;
  }
}

absl::Status CheckUnread(const std::string& output) {
  const auto found = ReadWatches().find(output);
  if (found == ReadWatches().end()) return absl::OkStatus();
  const ReadWatch& watch = found->second;
  if (!watch.was_read && !watch.binary_was_read) return absl::OkStatus();
  return InvalidArgument(PrintablePath(output), ": the output would replace ",
                         watch.was_read
                             ? "a file that the command reads"
                             : "an ELF file, which may belong to the binary");
}

}  // namespace slimprof::internal
