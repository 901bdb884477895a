// A mapping shows whatever is written to its file later, and faults where the
// file has been cut off. So each one remembers its file's size and time, and
// its users ask whether those still hold. The file is found again by its path,
// since a merge maps more files than a process may keep open.
#ifndef SLIMPROF_FILE_FILE_MAPPING_H_
#define SLIMPROF_FILE_FILE_MAPPING_H_

#include <sys/stat.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "file/descriptor.h"

namespace slimprof::internal {

inline bool IsSameFile(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Whether `now` describes the file of `before`, written to since.
bool WasModified(const struct stat& before, const struct stat& now);
absl::Status FileChangedError(std::string_view path);

// A whole regular file, read-only. Safe from many threads.
class FileMapping {
 public:
  FileMapping() = default;
  FileMapping(const FileMapping&) = delete;
  FileMapping& operator=(const FileMapping&) = delete;
  ~FileMapping();

  // Call it once. `file` is named by its path, and `info` describes it.
  // Messages call it `name`, which must outlive this.
  absl::Status Map(const Descriptor& file, const struct stat& info,
                   std::string_view name);

  bool mapped() const { return !bytes_.empty(); }
  std::string_view bytes() const { return bytes_; }

  // An error once the file has been changed in place. To delete it, or to
  // rename another over it, changes nothing that is mapped.
  absl::Status CheckUnchanged() const;

  // The static methods are about all the mappings of the process.

  static bool IsMapped(const struct stat& file);
  // Makes CheckAll() cover the files that are unmapped from here on.
  static void RememberChanges();
  static absl::Status CheckAll();
  // For the handler of a fatal signal: the name of a file that has
  // changed, or else of the one mapped at `fault`. Empty if there is none.
  static std::string_view BlameCrash(const void* fault);

 private:
  struct Registry;

  static Registry& registry();
  static std::string_view FindChanged(const void* fault);
  bool HasChanged() const;

  std::string path_;  // Absolute, since the process may change its directory.
  std::string_view name_;
  struct stat info_ = {};
  std::string_view bytes_;
  // The registry's list runs through its members, so that it allocates nothing.
  FileMapping* previous_ = nullptr;
  FileMapping* next_ = nullptr;
  mutable std::atomic<bool> changed_ = false;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_FILE_MAPPING_H_
