// The samples that have no branches. A page fault says nothing of how often
// code runs, so they are kept apart by event until one has been chosen.
#ifndef SLIMPROF_GENERATE_COUNT_ADDRESS_SAMPLES_H_
#define SLIMPROF_GENERATE_COUNT_ADDRESS_SAMPLES_H_

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/counts.h"
#include "generate/count/count_table.h"
#include "generate/counts.h"

namespace slimprof::internal::generate {

// One thread's share of the current trace. The tag in both tables is
// trace::Sample::event_number, which also indexes `events`.
struct SamplesByEvent {
  struct Event {
    std::optional<std::string> base_name = {};  // Unset until it has a sample.
    WideSum samples = 0;  // Those whose own address is in the binary.
  };

  std::vector<Event> events;
  CountTable addresses;  // The address is in `from`.
  CountTable stack_calls;
};

// The samples of the chosen event of each trace.
class AddressSamples {
 public:
  // Takes one trace's samples from its `threads`. Unless `all_events` is set,
  // it keeps one event: a clock or cycles, or else instructions, or else any.
  // Among equals it is the one with the most samples.
  void AddTrace(std::span<SamplesByEvent> threads, bool all_events);
  // Adds each sample to `counts` as a range of one instruction.
  void MoveInto(Counts& counts);

  // The events that were not chosen, and their samples.
  const std::set<std::string>& other_events() const { return other_events_; }
  WideSum of_other_events() const { return of_other_events_; }

 private:
  CountTable addresses_;
  CountTable stack_calls_;
  std::set<std::string> other_events_;
  WideSum of_other_events_ = 0;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_ADDRESS_SAMPLES_H_
