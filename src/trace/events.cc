#include "trace/events.h"

#include <algorithm>

namespace slimprof::internal::trace {

std::string_view BaseEventName(std::string_view name) {
  constexpr size_t kNone = std::string_view::npos;
  // "PMU/EVENT,SETTINGS/", "PMU/CODES/" or "EVENT/SETTINGS/"
  if (const size_t slash = name.find('/'); slash != kNone) {
    const std::string_view outer = name.substr(0, slash);
    std::string_view inner = name.substr(slash + 1);
    inner = inner.substr(0, inner.find('/'));
    const std::string_view first = inner.substr(0, inner.find(','));
    const bool has_codes =
        first.starts_with("event=") || first.starts_with("config=");
    name = has_codes                                   ? inner
           : first.empty() || first.find('=') != kNone ? outer
                                                       : first;
  }
  // Modifiers follow a colon, but so does the name of a tracepoint.
  if (const size_t colon = name.rfind(':');
      colon != kNone &&
      name.find_first_not_of("ukhpebDGHIPRSW", colon + 1) == kNone)
    name = name.substr(0, colon);
  return name == "cpu-cycles" ? "cycles" : name;
}

bool IsEventSelected(std::span<const std::string> selected,
                     std::string_view name) {
  return selected.empty() ||
         std::ranges::any_of(selected, [name](const std::string& each) {
           return each == name || each == BaseEventName(name);
         });
}

}  // namespace slimprof::internal::trace
