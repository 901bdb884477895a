#include "heap/allocation_hooks.h"

#include <gperftools/malloc_extension.h>
#include <gperftools/malloc_hook.h>
#include <gperftools/tcmalloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"

namespace slimprof::bench {
namespace {

// Hooks take no argument of ours, so their state is global.
struct Registry {
  std::mutex mutex;
  std::vector<AllocationObserver*> observers;
  // munmap does not say what it unmaps. From each start to its end.
  std::map<const char*, const char*> anonymous;
  int64_t anonymous_bytes = 0;
  uint64_t heard = 0;

  void Allocate(const void* block, int64_t bytes) {
    ++heard;
    for (AllocationObserver* observer : observers)
      observer->OnAllocate(block, bytes);
  }
  void Free(const void* block, int64_t bytes) const {
    for (AllocationObserver* observer : observers)
      observer->OnFree(block, bytes);
  }

  void Map(const char* begin, const char* end) {
    if (begin >= end) return;
    anonymous[begin] = end;
    anonymous_bytes += end - begin;
    Allocate(begin, end - begin);
  }
  // Tells whether any of it was anonymous.
  bool Unmap(const char* begin, const char* end) {
    bool found = false;
    for (auto next = anonymous.lower_bound(end);
         next != anonymous.begin() && std::prev(next)->second > begin;
         next = anonymous.lower_bound(end)) {
      const auto [from, to] = *--next;
      anonymous.erase(next);
      anonymous_bytes -= to - from;
      Free(from, to - from);
      Map(from, begin);
      Map(end, to);
      found = true;
    }
    return found;
  }
};

thread_local bool paused = false;

// Does nothing within another such call.
void WithRegistry(absl::FunctionRef<void(Registry&)> work) {
  if (std::exchange(paused, true)) return;
  const absl::Cleanup resume = [] { paused = false; };
  static auto* const kRegistry = new Registry;
  const std::scoped_lock lock(kRegistry->mutex);
  work(*kRegistry);
}

int64_t SizeOf(const void* block) {
  return static_cast<int64_t>(
      MallocExtension::instance()->GetAllocatedSize(block));
}

void OnNew(const void* block, size_t /*requested*/) {
  if (block != nullptr)
    WithRegistry([=](Registry& all) { all.Allocate(block, SizeOf(block)); });
}

void OnDelete(const void* block) {
  if (block != nullptr)
    WithRegistry([=](Registry& all) { all.Free(block, SizeOf(block)); });
}

const char* End(const void* address, size_t bytes) {
  static const auto kPage = static_cast<size_t>(getpagesize());
  return static_cast<const char*>(address) +
         ((bytes + kPage - 1) / kPage * kPage);
}

}  // namespace

// The linker's --wrap sends the program's calls here. tcmalloc's own mmap hook
// would also hear of the allocator's mappings, and count their bytes twice.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(mremap) __real_mremap;

void* __wrap_mmap(void* hint, size_t bytes, int protection, int flags, int file,
                  off_t offset) {
  void* address = __real_mmap(hint, bytes, protection, flags, file, offset);
  if (address == MAP_FAILED) return address;
  WithRegistry([=](Registry& all) {
    all.Unmap(End(address, 0), End(address, bytes));
    if ((flags & MAP_ANONYMOUS) != 0)
      all.Map(End(address, 0), End(address, bytes));
  });
  return address;
}

// What mmap is called under _FILE_OFFSET_BITS=64.
[[gnu::alias("__wrap_mmap")]] void* __wrap_mmap64(void*, size_t, int, int, int,
                                                  off_t);

int __wrap_munmap(void* address, size_t bytes) {
  WithRegistry(
      [=](Registry& all) { all.Unmap(End(address, 0), End(address, bytes)); });
  return __real_munmap(address, bytes);
}

void* __wrap_mremap(void* old, size_t old_bytes, size_t bytes, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  void* fixed = (flags & MREMAP_FIXED) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  void* address = __real_mremap(old, old_bytes, bytes, flags, fixed);
  if (address == MAP_FAILED) return address;
  WithRegistry([=](Registry& all) {
    if (all.Unmap(End(old, 0), End(old, old_bytes)))
      all.Map(End(address, 0), End(address, bytes));
  });
  return address;
}
}
// NOLINTEND(bugprone-reserved-identifier)

bool StartObserving(AllocationObserver& observer) {
  uint64_t heard = 0;
  WithRegistry([&](Registry& all) {
    if (all.observers.empty()) {
      MallocHook::AddNewHook(OnNew);
      MallocHook::AddDeleteHook(OnDelete);
    }
    all.observers.push_back(&observer);
    heard = all.heard;
  });
  // Only the first needs to ask, so that no other observer counts the probe.
  static const bool kHooked = [heard] {
    // Through a pointer, or the compiler would know that malloc() calls nothing
    // of ours.
    void* (*volatile allocate)(size_t) = std::malloc;
    void (*volatile release)(void*) = std::free;
    release(allocate(1));
    bool hooked = false;
    WithRegistry([&](Registry& all) { hooked = all.heard != heard; });
    return hooked;
  }();
  return kHooked;
}

void StopObserving(AllocationObserver& observer) {
  WithRegistry([&](Registry& all) {
    std::erase(all.observers, &observer);
    if (!all.observers.empty()) return;
    MallocHook::RemoveNewHook(OnNew);
    MallocHook::RemoveDeleteHook(OnDelete);
  });
}

void WithObserversPaused(absl::FunctionRef<void()> work) {
  WithRegistry([work](Registry&) { work(); });
}

int64_t HeldBytes() {
  size_t bytes = 0;
  MallocExtension::instance()->GetNumericProperty(
      "generic.current_allocated_bytes", &bytes);
  int64_t anonymous = 0;
  WithRegistry([&](Registry& all) { anonymous = all.anonymous_bytes; });
  return static_cast<int64_t>(bytes) + anonymous;
}

int64_t MappedFileBytes() {
  uint64_t bytes = 0;
  std::ifstream maps("/proc/self/maps");
  // START-END RIGHTS OFFSET DEVICE INODE PATH
  for (std::string line; std::getline(maps, line);) {
    const size_t slash = line.find('/');
    // A shared anonymous mapping has that name.
    if (slash == std::string::npos || line.ends_with("/dev/zero (deleted)"))
      continue;
    uint64_t begin = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    char dash = 0;
    std::string rights;
    std::istringstream(line) >> std::hex >> begin >> dash >> end >> rights >>
        offset;
    // A mapping ends on a page boundary, which may be past the end of the file.
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(line.substr(slash), error);
    bytes += std::min(end - begin, size - std::min(size, offset));
  }
  return static_cast<int64_t>(bytes);
}

std::string AllocatorName() {
  return std::string("tcmalloc, ") + tc_version(nullptr, nullptr, nullptr);
}

}  // namespace slimprof::bench
