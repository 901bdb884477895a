#include "heap/heap_profile.h"
#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include <array>
#include <deque>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "base/errors.h"
#include "heap/allocation_hooks.h"
#include "slimprof/bench/heap_meter.h"

namespace slimprof::bench {
namespace {

class Recorder final : public AllocationObserver {
 public:
  void OnAllocate(const void* block, int64_t bytes) override {
    // Unlike the C library's backtrace(), this caches what it learns of a
    // frame.
    const int depth =
        unw_backtrace(addresses_.data(), static_cast<int>(addresses_.size()));
    Site& site = SiteOf({addresses_.data(), static_cast<size_t>(depth)});
    blocks_[block] = &site;
    site.figures.allocated.Add({1, bytes});
    Change(site, {1, bytes});
  }

  void OnFree(const void* block, int64_t bytes) override {
    if (const auto entry = blocks_.extract(block))
      Change(*entry.mapped(), {-1, -bytes});
  }

  HeapProfile Finish(int64_t mapped_bytes) {
    std::map<std::vector<std::string>, HeapStack> stacks;
    for (Site& site : sites_) {
      Change(site, {});
      stacks[FramesOf(site.addresses)].Add(site.figures);
    }
    if (mapped_bytes > 0) stacks[{kMappedFrame}].retained = {1, mapped_bytes};
    HeapProfile profile;
    for (auto& [frames, stack] : stacks)
      profile.emplace_back(std::move(stack)).frames = frames;
    return profile;
  }

 private:
  using Addresses = absl::Span<void* const>;
  struct Site {
    std::vector<void*> addresses;
    HeapStack figures = {};
    uint64_t peaks_seen = 0;
  };

  Site& SiteOf(Addresses addresses) {
    if (const auto known = by_stack_.find(addresses); known != by_stack_.end())
      return *known->second;
    Site& site =
        sites_.emplace_back(Site{{addresses.begin(), addresses.end()}});
    by_stack_[site.addresses] = &site;
    return site;
  }

  // A new peak visits no site. Each notes what it held then at its next change.
  void Change(Site& site, Blocks by) {
    if (std::exchange(site.peaks_seen, peaks_) != peaks_)
      site.figures.peak = site.figures.retained;
    site.figures.retained.Add(by);
    live_bytes_ += by.bytes;
    if (live_bytes_ <= peak_bytes_) return;
    peak_bytes_ = live_bytes_;
    ++peaks_;
  }

  std::array<void*, 256> addresses_ = {};
  std::deque<Site> sites_;
  absl::flat_hash_map<Addresses, Site*> by_stack_;
  absl::flat_hash_map<const void*, Site*> blocks_;
  int64_t live_bytes_ = 0;
  int64_t peak_bytes_ = 0;
  uint64_t peaks_ = 0;
};

}  // namespace

absl::StatusOr<HeapProfile> ProfileHeap(
    absl::FunctionRef<absl::Status()> work) {
  Recorder recorder;
  const HeapMeter meter;
  {
    StartObserving(recorder);
    const absl::Cleanup stop = [&] { StopObserving(recorder); };
    RETURN_IF_ERROR(work());
  }
  ASSIGN_OR_RETURN(const HeapFigures figures, meter.Read());
  return recorder.Finish(figures.mapped_bytes);
}

}  // namespace slimprof::bench
