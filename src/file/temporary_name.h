#ifndef SLIMPROF_FILE_TEMPORARY_NAME_H_
#define SLIMPROF_FILE_TEMPORARY_NAME_H_

#include <string>

#include "absl/functional/function_ref.h"

namespace slimprof::internal {

// The hidden name of a file that is to be renamed into place. If it is not, the
// name is removed when this dies.
class TemporaryName {
 public:
  TemporaryName() = default;
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() { Remove(); }

  // Calls `create` with names in `folder` until it no longer fails with EEXIST.
  // Both return as system calls do.
  int Take(const std::string& folder,
           absl::FunctionRef<int(const char*)> create);
  // A failure sets errno.
  bool RenameTo(const char* path);
  void Remove();

  // Empty while there is no such file.
  const std::string& path() const { return path_; }

  // For the handler of a signal that ends the process.
  static void RemoveAll();

 private:
  struct Registry;

  static Registry& registry();
  void Forget();

  std::string path_;
  TemporaryName* next_ = nullptr;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_TEMPORARY_NAME_H_
