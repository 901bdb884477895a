// A mapping shows whatever is written to its file later, and faults where the
// file has been cut off. So each one remembers its file's size and time, and
// its users ask whether those still hold. The file is found again by its path,
// since a merge maps more files than a process may keep open.
#ifndef SLIMPROF_IO_FILE_MAPPING_H_
#define SLIMPROF_IO_FILE_MAPPING_H_

#include <sys/stat.h>

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/freshness.h"
#include "io/descriptor.h"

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
  // `file` is named by its path, and `info` describes it.
  static absl::StatusOr<std::unique_ptr<FileMapping>> Create(
      const Descriptor& file, const struct stat& info);

  FileMapping(const FileMapping&) = delete;
  FileMapping& operator=(const FileMapping&) = delete;
  ~FileMapping();

  std::string_view bytes() const { return bytes_; }

  // An error once the file has been changed in place. To delete it, or to
  // rename another over it, changes nothing that is mapped.
  absl::Status CheckUnchanged(Freshness freshness) const;

  // The rest is about all the mappings of the process.

  static bool IsMapped(const struct stat& file);
  // Makes CheckAll() cover the files that are unmapped from here on.
  static void RememberChanges();
  static absl::Status CheckAll();
  // For the handler of a fatal signal: the message for a file that has
  // changed, or else for the one mapped at `fault`. Empty if there is none.
  static std::string_view ExplainCrash(const void* fault);

 private:
  struct Registry;

  FileMapping(const std::string& path, const struct stat& info);
  static Registry& registry();
  bool HasChanged() const;
  bool IsCheckDue(Freshness freshness) const;

  std::string path_;  // Absolute, since the process may change its directory.
  struct stat info_;
  // Made beforehand, for where nothing may allocate.
  absl::Status changed_error_;
  absl::Status unreadable_error_;
  std::string_view bytes_;
  std::list<const FileMapping*>::iterator entry_;
  mutable std::atomic<bool> changed_ = false;
  mutable std::atomic<int> checks_ = 0;
  // In nanoseconds.
  mutable std::atomic<int64_t> next_check_ = 0;
  mutable std::atomic<int64_t> next_scan_check_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_FILE_MAPPING_H_
