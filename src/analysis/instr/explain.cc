// What an instrumentation profile says of one function.

#include "analysis/explain.h"

#include <algorithm>
#include <map>

#include "instr/store/summary.h"

namespace slimprof::internal::analysis {
namespace {

WideSum CountOfName(InstrRecords records, const InstrRecords::Counts& counts,
                    NameRef function) {
  const std::optional<NameId> id = records.sum.names().Find(function);
  return id ? counts.by_name[Index(*id)].value() : 0;
}

OwnedName NameOfTarget(const NamePool& names, Guid target) {
  if (const std::optional<NameId> id = names.Find(target))
    return NameAt(names, *id);
  if (target == Guid{}) return {std::string(instr::kUnknownTarget)};
  return {Cat(static_cast<uint64_t>(target)), target};
}

void AddIndirectCalls(InstrRecords records, Guid function,
                      FunctionFacts& facts) {
  const instr::RecordTable& table = records.sum.table();
  std::map<std::pair<Relation, Guid>, WideSum> counts;
  for (const instr::Record& record : table.records) {
    if (!records.Has(record)) continue;
    for (const instr::Site& site : table.SitesOf(record, instr::kCallTargets)) {
      for (const auto& [target, count] : table.ValuesOf(site)) {
        if (Guid{target} == function) counts[{kCallers, record.guid}] += count;
        if (record.guid == function) counts[{kCallees, Guid{target}}] += count;
      }
    }
  }
  for (const auto& [key, count] : counts)
    facts.calls[key.first].push_back(
        {NameOfTarget(records.sum.names(), key.second), count});
}

void AddCounters(const instr::Sum& sum, const instr::Record& record,
                 FunctionFacts& facts) {
  FunctionReport::Verdict& verdict = facts.report.verdict;
  const std::span<const uint64_t> counters = sum.table().CountersOf(record);
  if (sum.table().IsPseudo(record)) {
    verdict.heat = counters[0] == instr::kPseudoHot ? Heat::kHot : Heat::kWarm;
    verdict.reason = "a sample profile has marked it so";
    return;
  }
  JudgeCount("its largest counter", std::ranges::max(counters), verdict);
  // Unless it is told otherwise, IR instrumentation does not count the entry.
  const uint64_t flags = sum.properties().flags;
  if ((flags & instr::kIr) == 0 ||
      (flags & (instr::kEntryFirst | instr::kEntryOnly)) != 0)
    verdict.head_count = counters[0];
  const auto line = [counters](size_t i) {
    return FunctionFacts::Line{{static_cast<uint32_t>(i)}, counters[i]};
  };
  facts.lines = {counters.size(), counters.size(), line};
}

}  // namespace

absl::StatusOr<FunctionFacts> FactsOf(InstrRecords records, NameRef function,
                                      const ExplainOptions& options) {
  FunctionFacts facts{.report = {.unit = OffsetUnit::kCounter}};
  FunctionReport& report = facts.report;
  const InstrRecords::Counts counts = records.CountByName();
  report.total = RankAmong(CountOfName(records, counts, function), counts.total,
                           counts.by_name, &StoredSum::value);
  report.total_with_inlined = report.own = report.own_with_inlined =
      report.total;

  const Guid guid = function.guid();
  instr::Summariser summariser;
  for (const instr::Record& record : records.sum.table().records) {
    if (!records.Has(record)) continue;
    summariser.Add(records.sum.table().CountersOf(record));
    report.versions += record.guid == guid ? 1 : 0;
  }
  report.verdict = StartVerdict(summariser.Finish(), options.thresholds);
  AddIndirectCalls(records, guid, facts);
  if (const instr::Record* const record = records.Hottest(guid)) {
    AddCounters(records.sum, *record, facts);
  } else {
    report.verdict.reason = "the profile has no counters of it";
  }
  return facts;
}

absl::StatusOr<Totals> TotalsOf(InstrRecords records,
                                std::span<const OwnedName> functions,
                                int /*threads*/) {
  const InstrRecords::Counts counts = records.CountByName();
  Totals totals;
  for (const OwnedName& name : functions)
    totals.push_back(
        Unranked(CountOfName(records, counts, name.Ref()), counts.total));
  return totals;
}

}  // namespace slimprof::internal::analysis
