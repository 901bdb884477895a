#include "analysis/instr/changes.h"

#include <algorithm>

#include "cli/instr/instr_command.h"
#include "instr/ops/overlap.h"

namespace slimprof::internal::cli {
namespace {

struct Side {
  Side(const instr::Sum& sum, bool cs)
      : names(sum.names()),
        counts(CountsByName(sum.table(), sum.properties().flags, names.size(),
                            cs)) {
    for (const std::optional<WideSum>& count : counts) {
      total += count.value_or(0);
      functions += count ? 1 : 0;
    }
  }

  WideSum CountOf(std::string_view name) const {
    const std::optional<NameId> id =
        names.FindSpelling(name, HashSpelling(name));
    return id ? counts[Index(*id)].value_or(0) : 0;
  }

  const NamePool& names;
  std::vector<std::optional<WideSum>> counts;
  WideSum total = 0;
  uint64_t functions = 0;
};

// By name id of `after`: whether the function's code is not as it was.
std::vector<bool> FindReshaped(const instr::Sum& before,
                               const instr::Sum& after, bool cs) {
  std::vector<bool> reshaped(after.names().size());
  for (const instr::Record& record : after.table().records) {
    if (instr::IsOfClass(record, after.properties().flags, cs) &&
        before.Find(record.guid, record.hash) == instr::kNone)
      reshaped[Index(record.name)] = true;
  }
  return reshaped;
}

}  // namespace

// A sparse profile leaves out what never ran, so that is the same as absent.
ShareChanges ChangesBetween(const instr::Sum& old_sum,
                            const instr::Sum& new_sum, bool cs) {
  const Side before(old_sum, cs);
  const Side after(new_sum, cs);
  const instr::InstrOverlap overlap = instr::MeasureOverlap(
      old_sum, {new_sum.names(), new_sum.table(), new_sum.properties().flags},
      cs, [](const auto&, const auto&) {});
  enum : uint8_t { kHotter, kColder, kAppeared, kVanished, kChanged };
  ShareChanges changes{.similarity = overlap.common.figures[0],
                       .old_functions = before.functions,
                       .new_functions = after.functions,
                       .unit = "Counts",
                       .old_total = Saturate(before.total),
                       .new_total = Saturate(after.total),
                       .groups = {{"hotter", "Hotter"},
                                  {"colder", "Colder"},
                                  {"appeared", "Appeared"},
                                  {"vanished", "Vanished"},
                                  {"changed", "Code changed"}}};
  const auto add = [&](size_t group, std::string_view name, WideSum old_count,
                       WideSum new_count) {
    changes.groups[group].functions.push_back(
        {std::string(name), Saturate(old_count), Saturate(new_count),
         Share(old_count, before.total), Share(new_count, after.total)});
  };
  const std::vector<bool> reshaped = FindReshaped(old_sum, new_sum, cs);
  for (const auto [id, spelling] : NameReader(after.names)) {
    const WideSum now = after.counts[Index(id)].value_or(0);
    if (now == 0) continue;
    const std::string_view name = spelling.text();
    const WideSum then = before.CountOf(name);
    const double change = Share(now, after.total) - Share(then, before.total);
    if (then == 0) {
      add(kAppeared, name, then, now);
    } else if (reshaped[Index(id)]) {
      add(kChanged, name, then, now);
    } else if (change != 0) {
      add(change > 0 ? kHotter : kColder, name, then, now);
    }
  }
  for (const auto [id, spelling] : NameReader(before.names)) {
    const WideSum then = before.counts[Index(id)].value_or(0);
    const std::string_view name = spelling.text();
    if (then != 0 && after.CountOf(name) == 0) add(kVanished, name, then, 0);
  }
  for (ShareChanges::Group& group : changes.groups)
    SortByChange(group.functions);
  return changes;
}

void AddCounterChanges(const instr::Sum& old_sum, const instr::Sum& new_sum,
                       bool cs, Guid function, ShareChanges& changes) {
  const instr::Record* const record = HottestRecord(new_sum, function, cs);
  const uint32_t old_record = record == nullptr
                                  ? instr::kNone
                                  : old_sum.Find(record->guid, record->hash);
  if (old_record == instr::kNone) return;
  const auto before =
      old_sum.table().CountersOf(old_sum.table().records[old_record]);
  const auto after = new_sum.table().CountersOf(*record);
  if (before.size() != after.size() ||
      std::max(before[0], after[0]) > instr::kCounterCap)
    return;
  changes.offset_unit = OffsetUnit::kCounter;
  changes.lines = {after.size(), [before, after, old_total = changes.old_total,
                                  new_total = changes.new_total](size_t i) {
                     return LineChange{{static_cast<uint32_t>(i)},
                                       before[i],
                                       after[i],
                                       Share(before[i], old_total),
                                       Share(after[i], new_total)};
                   }};
}

}  // namespace slimprof::internal::cli
