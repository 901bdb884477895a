#include "file/file_mapping.h"

#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>

#include "base/errors.h"

namespace slimprof::internal {
namespace {

int64_t Nanoseconds(const timespec& time) {
  constexpr uint64_t kPerSecond = 1'000'000'000;
  // A file may claim any time, so this wraps.
  return static_cast<int64_t>(
      (static_cast<uint64_t>(time.tv_sec) * kPerSecond) + time.tv_nsec);
}

// The time that a file would get if it were written now.
int64_t Now() {
  timespec time = {};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return Nanoseconds(time);
}

// Writes within one tick of the kernel's clock may get the same time, so a file
// is not read until the tick of its last write is over.
void AwaitNextTick(const struct stat& info) {
  constexpr int kMostNaps = 80;  // The clock may be a faked one that stands.
  for (int naps = 0; naps < kMostNaps && Now() == Nanoseconds(info.st_mtim);
       ++naps) {
    std::this_thread::sleep_for(std::chrono::microseconds(250));
  }
}

}  // namespace

bool WasModified(const struct stat& before, const struct stat& now) {
  return IsSameFile(before, now) &&
         (before.st_size != now.st_size ||
          Nanoseconds(before.st_mtim) != Nanoseconds(now.st_mtim));
}

absl::Status FileChangedError(std::string_view path) {
  return DataLoss(PrintablePath(path),
                  ": the file has changed since it was opened");
}

struct FileMapping::Registry {
  // Recursive, because a signal may arrive on the thread that holds it.
  std::recursive_mutex mutex;
  FileMapping* first = nullptr;
  std::atomic<bool> remember_changes = false;
  // The name of a file that was found changed when it was unmapped.
  std::array<char, PATH_MAX> past_change = {};
};

FileMapping::Registry& FileMapping::registry() {
  // A profile may be a static object too, and outlive this.
  static_assert(std::is_trivially_destructible_v<Registry>);
  static Registry all;
  return all;
}

absl::Status FileMapping::Map(const Descriptor& file, const struct stat& info,
                              std::string_view name) {
  // Past any links, which may come to lead elsewhere.
  std::array<char, PATH_MAX> real;
  path_ = realpath(file.name().c_str(), real.data()) != nullptr
              ? real.data()
              : file.name().c_str();
  name_ = name;
  info_ = info;
  AwaitNextTick(info);
  const auto size = static_cast<size_t>(info.st_size);
  const void* start =
      mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (start == MAP_FAILED) {
    if (errno == ENOMEM) return OutOfMemoryError();
    return file.LastError();
  }
  bytes_ = {static_cast<const char*>(start), size};
  const std::scoped_lock lock(registry().mutex);
  next_ = std::exchange(registry().first, this);
  if (next_ != nullptr) next_->previous_ = this;
  return absl::OkStatus();
}

FileMapping::~FileMapping() {
  if (!mapped()) return;
  Registry& all = registry();
  const bool changed = all.remember_changes && HasChanged();
  {
    const std::scoped_lock lock(all.mutex);
    if (changed && all.past_change[0] == 0) {
      name_.copy(all.past_change.data(), all.past_change.size() - 1);
    }
    (previous_ != nullptr ? previous_->next_ : all.first) = next_;
    if (next_ != nullptr) next_->previous_ = previous_;
  }
  munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

bool FileMapping::HasChanged() const {
  struct stat now = {};
  if (stat(path_.c_str(), &now) == 0 && WasModified(info_, now))
    changed_ = true;
  return changed_;
}

absl::Status FileMapping::CheckUnchanged() const {
  return mapped() && HasChanged() ? FileChangedError(name_) : absl::OkStatus();
}

bool FileMapping::IsMapped(const struct stat& file) {
  const std::scoped_lock lock(registry().mutex);
  const FileMapping* mapping = registry().first;
  while (mapping != nullptr && !IsSameFile(mapping->info_, file)) {
    mapping = mapping->next_;
  }
  return mapping != nullptr;
}

void FileMapping::RememberChanges() { registry().remember_changes = true; }

absl::Status FileMapping::CheckAll() {
  const std::scoped_lock lock(registry().mutex);
  const std::string_view name = FindChanged(nullptr);
  return name.empty() ? absl::OkStatus() : FileChangedError(name);
}

std::string_view FileMapping::BlameCrash(const void* fault) {
  // The lock is kept, so that no other thread frees the name.
  std::unique_lock lock(registry().mutex);
  const std::string_view name = FindChanged(fault);
  if (!name.empty()) lock.release();
  return name;
}

std::string_view FileMapping::FindChanged(const void* fault) {
  std::string_view name = registry().past_change.data();
  for (const FileMapping* mapping = registry().first; mapping != nullptr;
       mapping = mapping->next_) {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(fault) -
        reinterpret_cast<uintptr_t>(mapping->bytes_.data());
    if (mapping->HasChanged() ||
        (name.empty() && offset < mapping->bytes_.size())) {
      name = mapping->name_;
    }
  }
  return name;
}

}  // namespace slimprof::internal
