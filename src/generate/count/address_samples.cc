#include "generate/count/address_samples.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace slimprof::internal::generate {

namespace {

std::string ChooseEvent(const std::map<std::string, WideSum>& events) {
  const auto best = std::ranges::max_element(events, {}, [](const auto& event) {
    const std::string& name = event.first;
    const bool is_time =
        name == "cycles" || name == "cpu-clock" || name == "task-clock";
    return std::tuple(is_time, name == "instructions", event.second);
  });
  return best == events.end() ? "" : best->first;
}

}  // namespace

void AddressSamples::AddTrace(std::span<SamplesByEvent> threads,
                              bool all_events) {
  std::map<std::string, WideSum> events;
  for (const SamplesByEvent& thread : threads) {
    for (const auto& [name, samples] : thread.events) {
      if (samples != 0) events[*name] += samples;
    }
  }
  const std::string chosen = ChooseEvent(events);
  for (const auto& [name, samples] : events) {
    if (all_events || name == chosen) continue;
    other_events_.insert(name);
    of_other_events_ += samples;
  }
  for (SamplesByEvent& thread : threads) {
    for (const auto& [from, to] : {std::pair(&thread.addresses, &addresses_),
                                   {&thread.stack_calls, &stack_calls_}}) {
      from->Drain([&, to = to](const CountTable::Slot& slot) {
        if (all_events || thread.events[slot.tag].base_name == chosen)
          to->Add(0, slot.from, slot.to, slot.count);
      });
    }
  }
}

void AddressSamples::MoveInto(Counts& counts) {
  stack_calls_.Drain([&](const CountTable::Slot& slot) {
    counts.stack_calls.push_back({kNoContext, slot.from, slot.to, slot.count});
  });
  addresses_.Drain([&](const CountTable::Slot& slot) {
    counts.ranges.push_back({kNoContext, slot.from, slot.from, slot.count});
  });
}

}  // namespace slimprof::internal::generate
