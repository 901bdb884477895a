// The names that perf gives its events.
#ifndef SLIMPROF_TRACE_EVENTS_H_
#define SLIMPROF_TRACE_EVENTS_H_

#include <span>
#include <string>
#include <string_view>

namespace slimprof::internal::trace {

// `name` without its kind of core, its settings and its modifiers:
// "cpu_atom/cycles/P" and "cycles:u" are both "cycles".
std::string_view BaseEventName(std::string_view name);

// Whether `selected` is empty, or lists the event by its full or its base name.
bool IsEventSelected(std::span<const std::string> selected,
                     std::string_view name);

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_EVENTS_H_
