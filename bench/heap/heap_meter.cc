#include "slimprof/bench/heap_meter.h"

#include <algorithm>

#include "heap/allocation_hooks.h"

namespace slimprof::bench {

class HeapMeter::State final : public AllocationObserver {
 public:
  void OnAllocate(const void* /*block*/, int64_t bytes) override {
    ++figures.allocations;
    figures.peak_heap_bytes =
        std::max(figures.peak_heap_bytes, live_bytes += bytes);
  }
  void OnFree(const void* /*block*/, int64_t bytes) override {
    live_bytes -= bytes;
  }

  bool hooked = false;
  int64_t held_at_start = 0;
  int64_t mapped_at_start = 0;
  int64_t live_bytes = 0;
  HeapFigures figures;
};

HeapMeter::HeapMeter() : state_(std::make_unique<State>()) {
  state_->hooked = StartObserving(*state_);
  WithObserversPaused([this] {
    state_->mapped_at_start = MappedFileBytes();
    state_->live_bytes = 0;
    state_->figures = {};
  });
  state_->held_at_start = HeldBytes();
}

HeapMeter::~HeapMeter() { StopObserving(*state_); }

absl::StatusOr<HeapFigures> HeapMeter::Read() const {
  if (!state_->hooked) {
    return absl::FailedPreconditionError(
        "the heap cannot be measured, since tcmalloc is not the allocator");
  }
  const int64_t held = HeldBytes();
  HeapFigures figures;
  WithObserversPaused([&] {
    figures = state_->figures;
    figures.mapped_bytes = MappedFileBytes() - state_->mapped_at_start;
  });
  figures.heap_bytes = held - state_->held_at_start;
  return figures;
}

}  // namespace slimprof::bench
