#include "file/temporary_name.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <utility>

#include "base/strings.h"
#include "base/thread.h"

namespace slimprof::internal {

// A thread takes the lock only while it holds signals back, so a handler never
// waits for the thread that it has interrupted.
struct TemporaryName::Registry {
  std::recursive_mutex mutex;
  TemporaryName* first = nullptr;
};

TemporaryName::Registry& TemporaryName::registry() {
  static Registry all;
  return all;
}

int TemporaryName::Take(const std::string& folder,
                        absl::FunctionRef<int(const char*)> create) {
  for (unsigned attempt = 0;; ++attempt) {
    std::string path = Cat(folder, "/.slimprof-", getpid(), "-", attempt);
    const HeldSignals held;
    const std::scoped_lock lock(registry().mutex);
    const int result = create(path.c_str());
    if (result < 0 && errno == EEXIST) continue;
    if (result < 0) return result;
    path_ = std::move(path);
    next_ = std::exchange(registry().first, this);
    return result;
  }
}

bool TemporaryName::RenameTo(const char* path) {
  const HeldSignals held;
  if (std::rename(path_.c_str(), path) != 0) return false;
  Forget();
  return true;
}

void TemporaryName::Remove() {
  if (path_.empty()) return;
  const HeldSignals held;
  unlink(path_.c_str());
  Forget();
}

void TemporaryName::Forget() {
  const std::scoped_lock lock(registry().mutex);
  TemporaryName** link = &registry().first;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  path_.clear();
}

void TemporaryName::RemoveAll() {
  // The lock is kept, so that no other thread takes a name afterwards.
  registry().mutex.lock();
  for (const TemporaryName* name = registry().first; name != nullptr;
       name = name->next_)
    unlink(name->path_.c_str());
}

}  // namespace slimprof::internal
