// The seeded lookups that every subject answers.
//
// A plan follows from a profile's data alone, not from its format or backend.
// It is one block of bytes, so that a process can make it and another can map
// it without a trace on its heap.
#ifndef SLIMPROF_BENCH_MEASURE_LOOKUP_PLAN_H_
#define SLIMPROF_BENCH_MEASURE_LOOKUP_PLAN_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "measure/workload.h"
#include "slimprof/name.h"
#include "slimprof/types.h"

namespace slimprof::bench {

// The most lookups in a plan; longer runs go round it. More would show in the
// peak RSS, and fewer would let the data that they touch stay in the cache.
inline constexpr size_t kMaxPlannedLookups = 50000;

enum class LookupMix : uint8_t {
  kHits,      // A function, and a location in its own body.
  kMisses,    // A function that is absent.
  kDescents,  // A function, the path to one of its nodes, and a location there.
  kCompiler,  // Descents; an eighth each miss the function, inlinee, location.
};

class LookupPlan {
 public:
  // A frame and where it calls the next, or an inlinee and its call site.
  struct Step {
    static constexpr uint64_t kGuid = ~uint64_t{0};

    LineLocation where;
    uint64_t offset_or_guid;
    uint64_t size;  // Of the text, or kGuid.
  };
  // Its steps are `frames` that make the key, then `inlinees`.
  struct Lookup {
    LineLocation where;
    uint64_t first_step;
    uint32_t frames;
    uint32_t inlinees;
  };

  // The bytes of a plan, which is empty if the workload has no function.
  static absl::StatusOr<std::string> Make(const Workload& workload,
                                          LookupMix mix, size_t lookups);

  // `bytes` come from Make(), are 8-byte aligned and outlive this.
  explicit LookupPlan(std::string_view bytes);

  size_t size() const { return lookups_.size(); }

  // Calls `visit(frames, inlinees, where)` for `count` lookups.
  template <typename Visit>
  void ForEach(size_t count, Visit visit) const {
    for (; count != 0 && size() != 0; count -= std::min(count, size())) {
      for (const Lookup& lookup : lookups_.first(std::min(count, size()))) {
        const Step* steps = steps_ + lookup.first_step;
        visit(std::span(steps, lookup.frames),
              std::span(steps + lookup.frames, lookup.inlinees), lookup.where);
      }
    }
  }

  NameRef NameOf(const Step& step) const {
    if (step.size == Step::kGuid) return Guid{step.offset_or_guid};
    return std::string_view(text_ + step.offset_or_guid, step.size);
  }

 private:
  std::span<const Lookup> lookups_;
  const Step* steps_;
  const char* text_;
};

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_LOOKUP_PLAN_H_
