// How the shares of functions differ between two instrumentation profiles.

#include "analysis/changes.h"

#include <algorithm>

namespace slimprof::internal::analysis {
namespace {

// The counts of one of the two profiles.
struct Side : InstrRecords::Counts {
  explicit Side(InstrRecords records)
      : Counts(records.CountByName()), names(records.sum.names()) {}

  WideSum Of(std::string_view name) const {
    const std::optional<NameId> id =
        names.FindSpelling(name, HashSpelling(name));
    return id ? by_name[Index(*id)].value() : 0;
  }

  const NamePool& names;
};

// By name id of `after`: whether the function has a hash that `before` lacks.
std::vector<bool> FindNewHashes(InstrRecords before, InstrRecords after) {
  std::vector<bool> is_new(after.sum.names().size());
  for (const instr::Record& record : after.sum.table().records) {
    if (after.Has(record) &&
        before.sum.Find(record.guid, record.hash) == instr::kNone)
      is_new[Index(record.name)] = true;
  }
  return is_new;
}

// None if the code of `function` has changed, so that they cannot be paired.
std::optional<Rows<Changes::Line>> PairCounters(InstrRecords before,
                                                InstrRecords after,
                                                Guid function,
                                                const Changes& changes) {
  const instr::Record* const record = after.Hottest(function);
  if (record == nullptr) return std::nullopt;
  const uint32_t old_record = before.sum.Find(record->guid, record->hash);
  if (old_record == instr::kNone) return std::nullopt;
  const instr::RecordTable& old_table = before.sum.table();
  const auto then = old_table.CountersOf(old_table.records[old_record]);
  const auto now = after.sum.table().CountersOf(*record);
  if (then.size() != now.size() ||
      std::max(then[0], now[0]) > instr::kCounterCap)
    return std::nullopt;
  const auto line = [then, now, old_total = changes.old_total,
                     new_total = changes.new_total](size_t i) {
    return Changes::Line{{static_cast<uint32_t>(i)},
                         ChangeOf(then[i], old_total, now[i], new_total)};
  };
  return Rows<Changes::Line>{now.size(), now.size(), line};
}

}  // namespace

// A sparse profile leaves out what never ran, so that is the same as absent.
Changes AllChanges(InstrRecords before, InstrRecords after,
                   const ChangeOptions& options) {
  const Side then(before);
  const Side now(after);
  const instr::Sum& test = after.sum;
  const instr::InstrOverlap overlap = instr::MeasureOverlap(
      before.sum, {test.names(), test.table(), test.properties().flags},
      after.context_sensitive, [](const auto&, const auto&) {});
  Changes changes{overlap.common.figures[0], then.functions, now.functions,
                  Saturate(then.total), Saturate(now.total)};
  changes.unit = OffsetUnit::kCounter;
  const auto add = [&](std::string_view name, WideSum old_count,
                       WideSum new_count, bool has_new_hash) {
    const Change change = ChangeOf(old_count, then.total, new_count, now.total);
    if (auto* const list = has_new_hash && old_count != 0
                               ? &changes.code_changed
                               : ListFor(change, changes))
      list->push_back({std::string(name), change});
  };
  const std::vector<bool> has_new_hash = FindNewHashes(before, after);
  for (const auto [id, name] : NameReader(now.names)) {
    if (const WideSum count = now.by_name[Index(id)].value(); count != 0)
      add(name.text(), then.Of(name.text()), count, has_new_hash[Index(id)]);
  }
  for (const auto [id, name] : NameReader(then.names)) {
    const WideSum count = then.by_name[Index(id)].value();
    if (count != 0 && now.Of(name.text()) == 0)
      add(name.text(), count, 0, false);
  }
  SortByChange(changes);
  if (options.functions.size() == 1)
    changes.lines =
        PairCounters(before, after, options.functions[0].guid(), changes);
  return changes;
}

}  // namespace slimprof::internal::analysis
