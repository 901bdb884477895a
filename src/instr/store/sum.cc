#include "instr/store/sum.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/counts.h"

namespace slimprof::internal::instr {
namespace {

// Stable, with the largest count first.
void SortByCount(std::span<ValueCount> values) {
  constexpr size_t kFew = 16;
  if (values.size() > kFew)
    return void(
        std::ranges::stable_sort(values, std::greater(), &ValueCount::count));
  // std::stable_sort would allocate.
  for (size_t i = 1; i < values.size(); ++i) {
    for (size_t k = i; k > 0 && values[k - 1].count < values[k].count; --k)
      std::swap(values[k - 1], values[k]);
  }
}

bool HasRepeats(std::span<const ValueCount> by_value) {
  return std::ranges::adjacent_find(by_value, {}, &ValueCount::value) !=
         by_value.end();
}

uint64_t AddCapped(uint64_t old, uint64_t count, uint64_t weight,
                   bool& overflow) {
  const WideSum sum = WideSum{old} + (WideSum{count} * weight);
  if (sum <= kCounterCap) [[likely]]
    return static_cast<uint64_t>(sum);
  overflow = true;
  return kCounterCap;
}

// Calls `visit(entry, repeats)`, where `repeats` is the number of earlier
// entries with the same value.
void ForEachWithRepeats(std::span<const ValueCount> by_value, auto visit) {
  uint32_t repeats = 0;
  for (size_t i = 0; i < by_value.size(); ++i) {
    repeats =
        i > 0 && by_value[i - 1].value == by_value[i].value ? repeats + 1 : 0;
    visit(by_value[i], repeats);
  }
}

template <typename T>
Slice Append(std::vector<T>& to, std::span<const T> items) {
  to.insert(to.end(), items.begin(), items.end());
  return {to.size() - items.size(), items.size()};
}

}  // namespace

Mismatch FindMismatch(const RecordTable& table, const Record& record,
                      const RecordTable& other_table, const Record& other) {
  const bool is_pseudo = table.IsPseudo(record);
  if (record.counter_count != other.counter_count ||
      is_pseudo != other_table.IsPseudo(other))
    return Mismatch::kCounters;
  if ((record.extras == kNone && other.extras == kNone) || is_pseudo)
    return Mismatch::kNothing;
  const Extras& extras = table.ExtrasOf(record);
  const Extras& other_extras = other_table.ExtrasOf(other);
  if (extras.bitmap.size != other_extras.bitmap.size) return Mismatch::kBitmap;
  return std::ranges::equal(extras.sites, other_extras.sites, {}, &Slice::size,
                            &Slice::size)
             ? Mismatch::kNothing
             : Mismatch::kSites;
}

uint32_t Sum::Find(std::string_view name, uint64_t hash) const {
  const std::optional<NameId> id = names_.Find(name);
  return id ? Find(names_.GuidAt(*id), hash, *id) : kNone;
}

void Sum::Add(const RecordTable& from, RecordOrigin origin,
              absl::FunctionRef<void(uint32_t held, const Record&)> on_mismatch,
              absl::FunctionRef<void(const Record&)> on_overflow) {
  if (table_.records.empty()) {
    ReserveToFill(table_.records, from.records.size());
    ReserveToFill(table_.counters, from.counters.size());
    index_ = HashIndex(from.records.size());
  }
  bool overflow = false;
  for (const uint32_t known : from.dropped_extras) {
    Extras& extras = table_.extras[known];
    if (std::exchange(extras.sites_sorted, true)) continue;
    for (const Slice sites : extras.sites) {
      for (Site& site :
           std::span(table_.sites).subspan(sites.begin, sites.size))
        AddSite(site, {}, origin.weight, overflow);
    }
  }
  for (const Record& record : from.records) {
    constexpr ptrdiff_t kAhead = 8;
    if (&from.records.back() - &record >= kAhead &&
        (&record)[kAhead].sum_index != kNone)
      PrefetchLine(&table_.counters[table_.records[(&record)[kAhead].sum_index]
                                        .first_counter]);
    const uint32_t held = record.sum_index != kNone
                              ? record.sum_index
                              : Find(record.guid, record.hash, record.name);
    if (held == kNone) {
      if (Insert(from, record, origin)) on_overflow(record);
    } else if (FindMismatch(table_, table_.records[held], from, record) !=
               Mismatch::kNothing) [[unlikely]] {
      on_mismatch(held, record);
    } else if (AddTo(held, from, record, origin)) {
      on_overflow(record);
    }
  }
}

bool Sum::Insert(const RecordTable& from, const Record& record,
                 RecordOrigin origin) {
  Record& held = table_.records.emplace_back(record);
  index_.Append(HashKey(held.guid, held.hash), table_.records.size() - 1,
                [this](size_t i) {
                  return HashKey(table_.records[i].guid,
                                 table_.records[i].hash);
                });
  return Fill(held, from, record, origin);
}

void Sum::Replace(uint32_t index, const RecordTable& from,
                  const Record& record) {
  Fill(table_.records[index], from, record, {1, record.lead_input()});
}

bool Sum::Fill(Record& held, const RecordTable& from, const Record& record,
               RecordOrigin origin) {
  const uint64_t weight = origin.weight;
  held.lead_input() = origin.input;
  held.counter_count = record.counter_count;
  held.first_counter = Append(table_.counters, from.CountersOf(record)).begin;
  held.extras = kNone;
  bool overflow = false;
  const std::span<uint64_t> counters = table_.CountersOf(held);
  if (weight > 1) {
    for (uint64_t& count : counters.subspan(table_.IsPseudo(held) ? 1 : 0))
      count = AddCapped(0, count, weight, overflow);
  }
  const bool above_cap = std::ranges::max(counters) > kCounterCap;
  if (record.extras != kNone || above_cap) {
    Extras& extras = table_.MakeExtras(held);
    extras.above_cap = above_cap;
    extras.bitmap = Append(table_.bitmaps, from.BitmapOf(record));
    for (size_t kind = 0; kind < kValueKinds; ++kind) {
      const std::span<const Site> sites = from.SitesOf(record, kind);
      extras.sites[kind] = {table_.sites.size(), sites.size()};
      for (const Site& site : sites) {
        const Slice values = Append(table_.values, from.ValuesOf(site));
        for (ValueCount& entry : table_.ValuesOf(table_.sites.emplace_back(
                 Site{values.begin, site.size, site.size})))
          entry.count = SaturatingMultiply(entry.count, weight, overflow);
      }
    }
  }
  if (!from.uniformities.empty() && !from.UniformityOf(record).bits.empty()) {
    Uniformity& uniformity = table_.MakeUniformity(held);
    uniformity = from.UniformityOf(record);
    for (uint64_t& count : uniformity.counters)
      count = SaturatingMultiply(count, weight, overflow);
    if (!uniformity.counters.empty()) uniformity.UpdateBits(counters);
  }
  return overflow;
}

bool Sum::AddTo(uint32_t index, const RecordTable& from, const Record& record,
                RecordOrigin origin) {
  const uint64_t weight = origin.weight;
  Record& held = table_.records[index];
  const std::span<uint64_t> counters = table_.CountersOf(held);
  const std::span<const uint64_t> more = from.CountersOf(record);
  if (table_.IsPseudo(held)) {
    counters[0] = std::max(counters[0], more[0]);
    return false;
  }
  bool overflow = false;
  uint64_t old_bits = 0;
  for (size_t i = 0; i < counters.size(); ++i) {
    old_bits |= counters[i];
    counters[i] = AddCapped(counters[i], more[i], weight, overflow);
  }
  if (old_bits == 0 && std::ranges::max(more) != 0)
    held.lead_input() = origin.input;
  if (held.extras == kNone && record.extras == kNone) return overflow;

  if (table_.ExtrasOf(held).uniformity != kNone ||
      from.ExtrasOf(record).uniformity != kNone) [[unlikely]]
    table_.MakeUniformity(held).Add(from.UniformityOf(record), weight,
                                    counters);
  const Extras& extras = table_.ExtrasOf(held);
  const std::span<const uint8_t> bitmap = from.BitmapOf(record);
  if (extras.bitmap.size != bitmap.size()) return overflow;
  for (size_t i = 0; i < bitmap.size(); ++i)
    table_.bitmaps[extras.bitmap.begin + i] |= bitmap[i];
  for (size_t kind = 0; kind < kValueKinds; ++kind) {
    const std::span<const Site> sites = from.SitesOf(record, kind);
    if (extras.sites[kind].size != sites.size()) continue;
    for (size_t i = 0; i < sites.size(); ++i) {
      Site& site = table_.sites[extras.sites[kind].begin + i];
      if (sites[i].size != 0 || !site.by_value)
        AddSite(site, from.ValuesOf(sites[i]), weight, overflow);
    }
  }
  return overflow;
}

// LLVM keeps a site in order of count, and sorts it by value for every input.
// That matters only to how repeats pair off, so other sites stay by value.
void Sum::AddSite(Site& held, std::span<const ValueCount> values,
                  uint64_t weight, bool& overflow) {
  // Below this, moving all values for each new one is quicker than an index.
  constexpr uint32_t kLargeSite = 1024;
  if (held.size >= kLargeSite)
    return AddToLargeSite(held, values, weight, overflow);
  std::span<ValueCount> old = table_.ValuesOf(held);
  const auto is_repeated = [old](ValueCount entry) {
    return std::ranges::equal_range(old, entry.value, {}, &ValueCount::value)
               .size() > 1;
  };
  if (!held.by_value ||
      (held.has_repeats && std::ranges::any_of(values, is_repeated))) {
    SortByCount(old);
    SortByValue(old);
    held.by_value = true;
    held.has_repeats = HasRepeats(old);
  }
  incoming_.assign(values.begin(), values.end());
  SortByValue(incoming_);
  added_.clear();
  auto next = old.begin();
  for (auto [value, count] : incoming_) {
    count = SaturatingMultiply(count, weight, overflow);
    next = std::ranges::lower_bound(next, old.end(), value, {},
                                    &ValueCount::value);
    if (next == old.end() || next->value != value) {
      added_.push_back({value, count});
    } else {
      next->count = SaturatingAdd(next->count, count, overflow);
      ++next;
    }
  }
  if (added_.empty()) return;

  incoming_.resize(old.size() + added_.size());
  std::ranges::merge(old, added_, incoming_.begin(), {}, &ValueCount::value,
                     &ValueCount::value);
  held.size = static_cast<uint32_t>(incoming_.size());
  if (held.size > held.capacity) {
    held.begin = table_.values.size();
    held.capacity = held.size + (held.size / 2);
    table_.values.resize(held.begin + held.capacity);
  }
  std::ranges::copy(incoming_, table_.ValuesOf(held).begin());
  held.has_repeats = HasRepeats(incoming_);
}

void Sum::AddToLargeSite(Site& held, std::span<const ValueCount> values,
                         uint64_t weight, bool& overflow) {
  const auto site = static_cast<size_t>(&held - table_.sites.data());
  if (!std::exchange(held.is_large, true)) {
    const std::span<ValueCount> old = table_.ValuesOf(held);
    SortByCount(old);
    std::ranges::stable_sort(old, {}, &ValueCount::value);
    held.by_value = true;
    uint32_t place = 0;
    ForEachWithRepeats(old, [&](ValueCount entry, uint32_t repeats) {
      large_site_index_[{site, entry.value, repeats}] = place++;
    });
  }
  incoming_.assign(values.begin(), values.end());
  SortByValue(incoming_);
  ForEachWithRepeats(incoming_, [&](ValueCount entry, uint32_t repeats) {
    const auto [place, is_new] =
        large_site_index_.try_emplace({site, entry.value, repeats}, held.size);
    if (is_new && held.size == held.capacity) {
      const size_t begin = table_.values.size();
      held.capacity = held.size + (held.size / 2);
      table_.values.resize(begin + held.capacity);
      std::ranges::copy(table_.ValuesOf(held), &table_.values[begin]);
      held.begin = begin;
    }
    if (is_new) table_.values[held.begin + held.size++] = {entry.value, 0};
    uint64_t& count = table_.values[held.begin + place->second].count;
    count = SaturatingAdd(
        count, SaturatingMultiply(entry.count, weight, overflow), overflow);
  });
}

void Sum::Finish() {
  large_site_index_.clear();
  for (const Site& site : table_.sites) {
    // Equal counts are in order of value.
    if (site.is_large) SortByValue(table_.ValuesOf(site));
    SortByCount(table_.ValuesOf(site));
  }
}

}  // namespace slimprof::internal::instr
