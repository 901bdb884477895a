#ifndef SLIMPROF_FILE_DESCRIPTOR_H_
#define SLIMPROF_FILE_DESCRIPTOR_H_

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace slimprof::internal {

// An open file, and the name that its errors give. It is never descriptor 0, 1
// or 2: in a process that has closed one, messages would land in the file.
class Descriptor {
 public:
  // Takes what open() or the like has just returned: -1 gives errno's error.
  static absl::StatusOr<Descriptor> Adopt(int number, std::string_view name);
  // `number` stays the caller's.
  static absl::StatusOr<Descriptor> Duplicate(int number,
                                              std::string_view name);
  // "-" is standard input.
  static absl::StatusOr<Descriptor> OpenToRead(const std::string& path);
  // For a look at what a file is, which does not make it an input: see
  // read_watch.h.
  static absl::StatusOr<Descriptor> OpenToInspect(const std::string& path);

  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)),
        name_(std::move(other.name_)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  int number() const { return number_; }
  const std::string& name() const { return name_; }
  // What errno says, about this file.
  absl::Status LastError() const;

  // Read() and Write() wait, even if the file is set not to block. Read()
  // returns 0 only at the end.
  absl::StatusOr<size_t> Read(std::span<char> buffer) const;
  absl::Status Write(std::string_view bytes) const;
  // Collects the errors that some file systems report only at close(), and
  // leaves the file open.
  absl::Status Flush() const;

 private:
  explicit Descriptor(int number) : number_(number) {}

  int number_;
  std::string name_;
};

// Both open a new file without a name, and return as open() does. Not every
// file system supports OpenUnnamed().
int OpenUnnamed(const std::string& folder, mode_t mode);
int OpenScratch();

// Descriptor::Write() for any descriptor. Safe in a signal handler. A failure
// sets errno.
bool WriteAll(int number, std::string_view bytes);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_DESCRIPTOR_H_
