#include "generate/count/address_samples.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/strings.h"
#include "trace/events.h"

namespace slimprof::internal::generate {

std::string ChooseEvent(const EventSamples& events) {
  const auto best = std::ranges::max_element(events, {}, [](const auto& event) {
    const std::string& name = event.first;
    const bool is_time =
        name == "cycles" || name == "cpu-clock" || name == "task-clock";
    return std::tuple(is_time, name == "instructions", event.second);
  });
  return best == events.end() ? "" : best->first;
}

void AddressSamples::LookUp(std::string_view event) {
  const auto [known, is_new] =
      numbers.try_emplace(ToAbsl(event), static_cast<uint32_t>(samples.size()));
  if (is_new) samples.push_back(0);
  last_event = event;
  last_number = known->second;
}

void AddressSamples::AddEventsTo(EventSamples& events) const {
  for (const auto& [name, number] : numbers) {
    if (samples[number] != 0)
      events[std::string(trace::BaseEventName(name))] += samples[number];
  }
}

void AddressSamples::MoveInto(const std::string* event,
                              CountTable& all_addresses,
                              CountTable& all_stack_calls) {
  std::vector<bool> counts(samples.size());
  for (const auto& [name, number] : numbers)
    counts[number] = event == nullptr || trace::BaseEventName(name) == *event;
  for (const auto& [from, to] : {std::pair(&addresses, &all_addresses),
                                 {&stack_calls, &all_stack_calls}}) {
    from->Drain([&counts, to = to](const CountTable::Slot& slot) {
      if (counts[slot.first]) to->Add(0, slot.from, slot.to, slot.count);
    });
  }
  *this = {};
}

}  // namespace slimprof::internal::generate
