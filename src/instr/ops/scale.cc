#include "instr/ops/scale.h"

#include <algorithm>

#include "base/hash_table.h"

namespace slimprof::internal::instr {

InputSize SizeOf(const RecordTable& table) {
  InputSize size;
  // A file may repeat a record, and a site a value, and those add up.
  HashMap<Guid, uint64_t> by_name;
  for (const Record& record : table.records) {
    uint64_t largest = 0;
    if (!table.IsPseudo(record)) {
      for (const uint64_t count : table.CountersOf(record)) {
        size.samples += count;
        largest = std::max(largest, count);
      }
    }
    for (size_t kind = 0; kind < kValueKinds; ++kind) {
      for (const Site& site : table.SitesOf(record, kind)) {
        WideSum sum = 0;
        for (const ValueCount entry : table.ValuesOf(site)) sum += entry.count;
        largest = std::max(largest, Saturate(sum));
      }
    }
    if (largest == 0) continue;
    uint64_t& of_name = by_name[record.guid];
    of_name = SaturatingAdd(of_name, largest);
    size.largest = std::max(size.largest, of_name);
  }
  return size;
}

void Scale(RecordTable& table, Factor factor, bool& saturated) {
  if (factor.is_one()) return;
  for (const Record& record : table.records) {
    if (table.IsPseudo(record)) continue;
    for (uint64_t& count : table.CountersOf(record)) {
      count = factor.Times(count, saturated);
      saturated |= count > kCounterCap;
      count = std::min(count, kCounterCap);
    }
  }
  for (Uniformity& uniformity : table.uniformities) {
    for (uint64_t& count : uniformity.counters)
      count = factor.Times(count, saturated);
  }
  for (const Site& site : table.sites) {
    for (ValueCount& entry : table.ValuesOf(site))
      entry.count = factor.Times(entry.count, saturated);
  }
}

}  // namespace slimprof::internal::instr
