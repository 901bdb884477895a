// The samples that have no branches. A page fault says nothing of how often
// code runs, so they are kept apart by event until one has been chosen.
#ifndef SLIMPROF_GENERATE_COUNT_ADDRESS_SAMPLES_H_
#define SLIMPROF_GENERATE_COUNT_ADDRESS_SAMPLES_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/counts.h"
#include "base/hash_table.h"
#include "generate/count/count_table.h"

namespace slimprof::internal::generate {

// Samples by the bare name of their event.
using EventSamples = std::map<std::string, WideSum>;

// The event that an estimate is made from: a clock or cycles, or else
// instructions, or else any. Among equals, that with the most samples.
std::string ChooseEvent(const EventSamples& events);

// Of one trace, on one thread.
struct AddressSamples {
  // What stands for `event` as `first` in the tables.
  uint32_t NumberOf(std::string_view event) {
    if (samples.empty() || event != last_event) LookUp(event);
    return last_number;
  }
  void LookUp(std::string_view event);
  void AddEventsTo(EventSamples& events) const;
  // Moves the counts of `event`, or with null of all, and forgets the others.
  void MoveInto(const std::string* event, CountTable& all_addresses,
                CountTable& all_stack_calls);

  CountTable addresses;  // As `from`.
  CountTable stack_calls;
  HashMap<std::string, uint32_t> numbers;
  std::vector<WideSum> samples;  // In the binary, by number.
  std::string last_event;
  uint32_t last_number = 0;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_ADDRESS_SAMPLES_H_
