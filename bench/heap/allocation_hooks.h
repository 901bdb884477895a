// Hears of every allocation, from tcmalloc and from the program's calls of
// mmap. Nothing here asks the code under test.
#ifndef SLIMPROF_BENCH_HEAP_ALLOCATION_HOOKS_H_
#define SLIMPROF_BENCH_HEAP_ALLOCATION_HOOKS_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"

namespace slimprof::bench {

// Calls come one at a time, and what they allocate is not observed.
class AllocationObserver {
 public:
  virtual void OnAllocate(const void* block, int64_t bytes) = 0;
  virtual void OnFree(const void* block, int64_t bytes) = 0;

 protected:
  ~AllocationObserver() = default;
};

// Returns false if tcmalloc is not the allocator, so that nothing will be
// heard.
bool StartObserving(AllocationObserver& observer);
void StopObserving(AllocationObserver& observer);
// Runs `work` unobserved, while no observer is being called.
void WithObserversPaused(absl::FunctionRef<void()> work);

// The allocator's own figure, plus anonymous mappings.
int64_t HeldBytes();
// How much of any file is mapped.
int64_t MappedFileBytes();
// With its version.
std::string AllocatorName();

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_HEAP_ALLOCATION_HOOKS_H_
