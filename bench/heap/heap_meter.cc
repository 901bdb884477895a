#include "measure/heap_meter.h"

#include <gperftools/malloc_extension.h>
#include <gperftools/malloc_hook.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>
#include <vector>

#include "absl/strings/match.h"

namespace slimprof::bench {
namespace {

// Hooks take no argument of ours, so their state is global.
std::atomic<int64_t> live_bytes = 0;
std::atomic<int64_t> peak_bytes = 0;
std::atomic<uint64_t> allocations = 0;
std::atomic<int64_t> anonymous_bytes = 0;

void NoteAllocation(int64_t bytes) {
  ++allocations;
  const int64_t now = live_bytes += bytes;
  int64_t peak = peak_bytes;
  while (now > peak && !peak_bytes.compare_exchange_weak(peak, now)) {
  }
}

int64_t SizeOf(const void* block) {
  return static_cast<int64_t>(
      MallocExtension::instance()->GetAllocatedSize(block));
}

void OnNew(const void* block, size_t /*requested*/) {
  if (block != nullptr) NoteAllocation(SizeOf(block));
}

void OnDelete(const void* block) {
  if (block != nullptr) live_bytes -= SizeOf(block);
}

int64_t HeldBytes() {
  size_t bytes = 0;
  MallocExtension::instance()->GetNumericProperty(
      "generic.current_allocated_bytes", &bytes);
  return static_cast<int64_t>(bytes) + anonymous_bytes;
}

// munmap does not say what it unmaps, so the mappings of files are remembered.
class Mappings {
 public:
  // Reserves, so that the list does not grow during a measurement.
  Mappings() { files_.reserve(4096); }

  void Add(const void* address, size_t bytes, bool anonymous) {
    if (anonymous) {
      anonymous_bytes += static_cast<int64_t>(bytes);
      NoteAllocation(static_cast<int64_t>(bytes));
      return;
    }
    const std::scoped_lock lock(mutex_);
    files_.push_back(address);
  }

  void Remove(const void* address, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (std::erase(files_, address) != 0) return;
    anonymous_bytes -= static_cast<int64_t>(bytes);
    live_bytes -= static_cast<int64_t>(bytes);
  }

 private:
  std::mutex mutex_;
  std::vector<const void*> files_;
};

Mappings& mappings = *new Mappings;

}  // namespace

// The linker's --wrap sends the library's calls here. tcmalloc's own mmap hook
// would also hear of the allocator's mappings, and count their bytes twice.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;

void* __wrap_mmap(void* hint, size_t bytes, int protection, int flags, int file,
                  off_t offset) {
  void* address = __real_mmap(hint, bytes, protection, flags, file, offset);
  if (address != MAP_FAILED) {
    mappings.Add(address, bytes, (flags & MAP_ANONYMOUS) != 0);
  }
  return address;
}

int __wrap_munmap(void* address, size_t bytes) {
  mappings.Remove(address, bytes);
  return __real_munmap(address, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier)

HeapMeter::HeapMeter() : bytes_at_start_(HeldBytes()) {
  live_bytes = 0;
  peak_bytes = 0;
  allocations = 0;
  MallocHook::AddNewHook(OnNew);
  MallocHook::AddDeleteHook(OnDelete);
}

HeapMeter::~HeapMeter() {
  MallocHook::RemoveNewHook(OnNew);
  MallocHook::RemoveDeleteHook(OnDelete);
}

HeapFigures HeapMeter::Read() const {
  return {.bytes = HeldBytes() - bytes_at_start_,
          .peak_bytes = peak_bytes,
          .allocations = allocations};
}

uint64_t MappedBytes(std::span<const std::string> paths) {
  std::vector<std::string> endings;
  for (const std::string& path : paths) {
    endings.push_back(" " + std::filesystem::canonical(path).string());
  }
  uint64_t bytes = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const auto file = std::ranges::find_if(
        endings, [&](const std::string& e) { return absl::EndsWith(line, e); });
    if (file == endings.end()) continue;
    uint64_t begin = 0;
    uint64_t end = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> begin >> dash >> end;
    // A mapping ends on a page boundary, which is past the end of the file.
    bytes += std::min<uint64_t>(end - begin,
                                std::filesystem::file_size(file->substr(1)));
  }
  return bytes;
}

uint64_t PeakRssBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace slimprof::bench
