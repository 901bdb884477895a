#include "file/read_watch.h"

#include <sys/stat.h>

#include <array>
#include <atomic>
#include <string_view>

#include "file/descriptor.h"
#include "file/file_mapping.h"

namespace slimprof::internal {
namespace {

struct ReadWatch {
  bool is_on = false;
  bool is_elf = false;
  struct stat file = {};
  std::atomic<bool> was_read = false;
  std::atomic<bool> binary_was_read = false;
};

ReadWatch& TheWatch() {
  static ReadWatch watch;
  return watch;
}

}  // namespace

void WatchReadsOf(const std::string& path) {
  ReadWatch& watch = TheWatch();
  watch.is_on = path != "-" && stat(path.c_str(), &watch.file) == 0 &&
                S_ISREG(watch.file.st_mode);
  if (!watch.is_on) return;
  const absl::StatusOr<Descriptor> file = Descriptor::OpenToInspect(path);
  std::array<char, 4> magic = {};
  watch.is_elf = file.ok() && file->Read(magic).ok() &&
                 std::string_view(magic.data(), magic.size()) == "\177ELF";
}

void NoteRead(int descriptor) {
  ReadWatch& watch = TheWatch();
  struct stat info = {};
  if (watch.is_on && fstat(descriptor, &info) == 0 &&
      IsSameFile(info, watch.file))
    watch.was_read = true;
}

void NoteReadOfBinary() {
  if (TheWatch().is_elf) TheWatch().binary_was_read = true;
}

WatchedRead ReadOfWatchedFile() {
  if (TheWatch().was_read) return WatchedRead::kItself;
  return TheWatch().binary_was_read ? WatchedRead::kAsAnyElfFile
                                    : WatchedRead::kNone;
}

}  // namespace slimprof::internal
