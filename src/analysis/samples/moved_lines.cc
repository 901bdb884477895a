#include "analysis/samples/moved_lines.h"

#include <algorithm>
#include <ranges>

namespace slimprof::internal::analysis {
namespace {

// What may follow the last statement with code: its rest, and closing braces.
constexpr int kLinesOfAnEnd = 5;
// Another build of the same source leaves a line without code here and there.
// It takes this many such lines, and one in so many, to show an edit.
constexpr size_t kLeastEmptyLines = 2;
constexpr size_t kLinesPerEmptyLine = 3;
// One line alone fits any shift, so a shift needs this many.
constexpr size_t kLeastShiftedLines = 2;

bool Has(const auto& list, const auto& entry) {
  return std::ranges::binary_search(list, entry);
}

// The first call that is not where it was, but is now inlined where it was not.
std::optional<uint32_t> FirstMovedCall(LinesAndCalls then, LinesAndCalls now) {
  std::optional<uint32_t> first;
  for (auto rest = then.calls; !rest.empty();) {
    const auto callee = &BinaryReader::InlinedCall::first;
    const auto old_calls =
        std::ranges::equal_range(rest, rest[0].first, {}, callee);
    const auto new_calls =
        std::ranges::equal_range(now.calls, rest[0].first, {}, callee);
    rest = rest.subspan(old_calls.size());
    const auto gone = std::ranges::find_if_not(
        old_calls, [&](const auto& call) { return Has(new_calls, call); });
    const bool is_elsewhere =
        std::ranges::any_of(new_calls, [&](const auto& call) {
          return call.second <= kLastForwardOffset && !Has(old_calls, call);
        });
    if (gone != old_calls.end() && is_elsewhere)
      first = std::min<uint32_t>(first.value_or(gone->second), gone->second);
  }
  return first;
}

}  // namespace

std::optional<uint32_t> FirstMovedLine(LinesAndCalls then, LinesAndCalls now,
                                       bool has_end) {
  if (then.lines.empty()) return std::nullopt;
  const auto backward = std::ranges::upper_bound(now.lines, kLastForwardOffset);
  const int last = backward == now.lines.begin() ? 0 : backward[-1];
  const int growth = last - then.lines.back();
  if (!has_end && growth < 0 && -growth <= kLinesOfAnEnd)
    then.lines = then.lines.first(then.lines.size() - 1);

  const std::optional<uint32_t> moved_call = FirstMovedCall(then, now);
  std::optional<uint32_t> first = moved_call;
  size_t seen = 0;
  size_t empty = 0;
  bool fits_if_shifted = growth != 0;
  for (const uint16_t line : std::views::reverse(then.lines)) {
    ++seen;
    fits_if_shifted = fits_if_shifted && Has(now.lines, line + growth);
    if (Has(now.lines, line)) continue;
    ++empty;
    const bool leads_to_call =
        moved_call && first == moved_call && line < *moved_call;
    const bool many_are_empty =
        empty >= kLeastEmptyLines && kLinesPerEmptyLine * empty >= seen;
    if (line > last || leads_to_call || many_are_empty ||
        (fits_if_shifted && seen >= kLeastShiftedLines))
      first = std::min<uint32_t>(first.value_or(line), line);
  }
  return first;
}

}  // namespace slimprof::internal::analysis
