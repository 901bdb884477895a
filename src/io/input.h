#ifndef SLIMPROF_IO_INPUT_H_
#define SLIMPROF_IO_INPUT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"

namespace slimprof::internal {

// The bytes of a file, mapped or in memory. It holds no file descriptor, and
// nothing may be read past the end of bytes(). Safe from many threads.
class Input {
 public:
  // Maps a regular file, and reads anything else to its end. "-" is
  // standard input.
  static absl::StatusOr<std::shared_ptr<const Input>> Open(
      const std::string& path);
  static std::shared_ptr<const Input> FromBytes(std::string bytes,
                                                const std::string& name);

  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  // What messages call it.
  const std::string& name() const { return name_; }
  std::string_view bytes() const { return bytes_; }

  // Lets the pages around `part` leave resident memory. They stay readable.
  void Release(std::string_view part) const;
  void AddMemoryUsage(MemoryUsage& usage) const;

 private:
  Input() = default;

  std::string name_;
  std::string owned_;
  std::string_view bytes_;
  bool mapped_ = false;
};

using InputPtr = std::shared_ptr<const Input>;

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_INPUT_H_
