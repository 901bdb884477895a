#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace slimprof::internal {

void PrefaultPages(void* memory, size_t bytes) {
  // MADV_POPULATE_WRITE, which older C libraries do not name. A kernel that
  // lacks it refuses the call, and the pages come one fault at a time.
  constexpr int kPopulateWrite = 23;
  static const auto kPage = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % kPage;
  if (bytes < skipped + kPage) return;
  madvise(static_cast<char*>(memory) + skipped,
          (bytes - skipped) / kPage * kPage, kPopulateWrite);
}

}  // namespace slimprof::internal
