#include "analysis/kinds.h"

#include "base/errors.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::analysis {

WideSum CountOf(const instr::RecordTable& table, const instr::Record& record) {
  if (table.IsPseudo(record)) return 0;
  WideSum sum = 0;
  for (const uint64_t count : table.CountersOf(record)) sum += count;
  return sum;
}

InstrRecords::Counts InstrRecords::CountByName() const {
  Counts counts{std::vector<StoredSum>(sum.names().size())};
  std::vector<bool> seen(sum.names().size());
  for (const instr::Record& record : sum.table().records) {
    if (!Has(record)) continue;
    const WideSum count = CountOf(sum.table(), record);
    counts.by_name[Index(record.name)].Add(count);
    counts.total += count;
    counts.functions += seen[Index(record.name)] ? 0 : 1;
    seen[Index(record.name)] = true;
  }
  return counts;
}

const instr::Record* InstrRecords::Hottest(Guid function) const {
  const instr::Record* hottest = nullptr;
  for (const instr::Record& record : sum.table().records) {
    if (record.guid == function && Has(record) &&
        (hottest == nullptr ||
         CountOf(sum.table(), record) > CountOf(sum.table(), *hottest)))
      hottest = &record;
  }
  return hottest;
}

const NameTable& NamesOf(AnyProfile profile) {
  if (profile.instr() != nullptr) return profile.instr()->sum().names();
  return DataOf(*profile.samples()).functions->names();
}

std::optional<std::string> TextOf(AnyProfile profile, NameRef name) {
  if (name.has_text()) return std::string(name.text());
  const NameTable& names = NamesOf(profile);
  const std::optional<NameId> id = names.Find(name);
  if (!id || !names.HasText(*id)) return std::nullopt;
  return names.ToString(*id);
}

const NameTable* SymbolsOf(AnyProfile profile) {
  if (profile.instr() != nullptr) return nullptr;
  return DataOf(*profile.samples()).properties.symbols.get();
}

absl::StatusOr<uint64_t> TotalCount(AnyProfile profile, int threads) {
  if (profile.instr() != nullptr)
    return Saturate(RecordsOf(profile).CountByName().total);
  ASSIGN_OR_RETURN(const Census census,
                   TakeCensus(*profile.samples(), threads));
  return census.samples;
}

}  // namespace slimprof::internal::analysis
