#include "instr/ops/overlap.h"

#include <algorithm>
#include <vector>

namespace slimprof::internal::instr {
namespace {

void AddSums(const RecordTable& table, const Record& record, Figures& sums) {
  WideSum sum = 0;
  for (const uint64_t count : table.CountersOf(record)) sum += count;
  sums[0] += static_cast<double>(sum);
  for (size_t kind = 0; kind < kValueKinds; ++kind) {
    sum = 0;
    for (const Site& site : table.SitesOf(record, kind)) {
      for (const ValueCount entry : table.ValuesOf(site)) sum += entry.count;
    }
    sums[1 + kind] += static_cast<double>(sum);
  }
}

bool SameShape(const RecordTable& a_table, const Record& a,
               const RecordTable& b_table, const Record& b) {
  return a.counter_count == b.counter_count &&
         std::ranges::equal(a_table.ExtrasOf(a).sites,
                            b_table.ExtrasOf(b).sites, {}, &Slice::size,
                            &Slice::size);
}

// Scores pairs of counts against the sums of a record and of its profile.
class Scorer {
 public:
  Scorer(const InstrOverlap& whole, const InstrOverlap& one, size_t figure)
      : of_{&whole, &one}, figure_(figure) {}

  void Add(uint64_t base, uint64_t test) {
    for (size_t i = 0; i < of_.size(); ++i) {
      const double base_sum = of_[i]->base_sums[figure_];
      const double test_sum = of_[i]->test_sums[figure_];
      if (base_sum < 1 || test_sum < 1) continue;
      scores_[i] += std::min(static_cast<double>(base) / base_sum,
                             static_cast<double>(test) / test_sum);
    }
  }
  void AddTo(InstrOverlap& whole, InstrOverlap& one) const {
    whole.common.figures[figure_] += scores_[0];
    one.common.figures[figure_] += scores_[1];
  }

 private:
  std::array<const InstrOverlap*, 2> of_;
  size_t figure_;
  std::array<double, 2> scores_ = {};
};

std::vector<ValueCount> ByValue(std::span<const ValueCount> values) {
  std::vector<ValueCount> sorted(values.begin(), values.end());
  SortByValue(sorted);
  return sorted;
}

void ScoreSite(std::span<const ValueCount> base_values,
               std::span<const ValueCount> test_values, Scorer& scorer) {
  const std::vector<ValueCount> base = ByValue(base_values);
  auto next = base.begin();
  for (const auto [value, count] : ByValue(test_values)) {
    while (next != base.end() && next->value < value) ++next;
    if (next != base.end() && next->value == value)
      scorer.Add(next++->count, count);
  }
}

}  // namespace

InstrOverlap MeasureOverlap(
    const Sum& base, const TestProfile& test, bool cs,
    absl::FunctionRef<void(const Record&, const InstrOverlap&)> visit) {
  const RecordTable& base_table = base.table();
  const RecordTable& table = test.table;
  const uint64_t flags = test.flags;
  InstrOverlap whole;
  std::vector<bool> in_base(base.names().size());
  for (const Record& record : base_table.records) {
    if (!MatchesCsFilter(record, base.properties().flags, cs)) continue;
    in_base[Index(record.name)] = true;
    AddSums(base_table, record, whole.base_sums);
  }
  for (const Record& record : table.records) {
    if (MatchesCsFilter(record, flags, cs))
      AddSums(table, record, whole.test_sums);
  }
  if (whole.base_sums[0] < 1 || whole.test_sums[0] < 1) return whole;

  for (const Record& record : table.records) {
    if (!MatchesCsFilter(record, flags, cs)) continue;
    InstrOverlap one;
    AddSums(table, record, one.test_sums);
    const auto count_in = [&](OverlapShares& tally) {
      ++tally.entries;
      for (size_t i = 0; i < tally.figures.size(); ++i) {
        if (whole.test_sums[i] >= 1)
          tally.figures[i] += one.test_sums[i] / whole.test_sums[i];
      }
    };
    const std::optional<NameId> name =
        base.names().FindHashed(test.names.Get(record.name), record.guid);
    if (!name || !in_base[Index(*name)]) {
      count_in(whole.test_only);
      continue;
    }
    if (one.test_sums[0] < 1) {
      ++whole.common.entries;
      continue;
    }
    const uint32_t found = base.Find(record.guid, record.hash, *name);
    if (found == kNone ||
        !SameShape(base_table, base_table.records[found], table, record)) {
      count_in(whole.mismatched);
      continue;
    }
    const Record& held = base_table.records[found];
    AddSums(base_table, held, one.base_sums);
    for (size_t kind = 0; kind < kValueKinds; ++kind) {
      const std::span<const Site> sites = table.SitesOf(record, kind);
      for (size_t i = 0; i < sites.size(); ++i) {
        Scorer scorer(whole, one, 1 + kind);
        ScoreSite(base_table.ValuesOf(base_table.SitesOf(held, kind)[i]),
                  table.ValuesOf(sites[i]), scorer);
        scorer.AddTo(whole, one);
      }
    }
    Scorer scorer(whole, one, 0);
    for (size_t i = 0; i < record.counter_count; ++i)
      scorer.Add(base_table.CountersOf(held)[i], table.CountersOf(record)[i]);
    scorer.AddTo(whole, one);
    ++whole.common.entries;
    one.common.entries = record.counter_count;
    visit(record, one);
  }
  return whole;
}

}  // namespace slimprof::internal::instr
