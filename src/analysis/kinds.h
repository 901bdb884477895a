// How the analyses tell the two kinds of profile apart.
//
// What depends on the kind is a pair of overloads: one for a Profile, defined
// in samples/, and one for InstrRecords, defined in instr/. The analysis in
// this folder calls the pair through Visit(), and does the rest once for both.
#ifndef SLIMPROF_ANALYSIS_KINDS_H_
#define SLIMPROF_ANALYSIS_KINDS_H_

#include <optional>
#include <string>
#include <vector>

#include "base/counts.h"
#include "instr/ops/overlap.h"
#include "instr/store/sum.h"
#include "slimprof/report.h"

namespace slimprof::internal::analysis {

// The records of an instrumentation profile that a report is about: those of
// context-sensitive PGO's second round, or else the others.
struct InstrRecords {
  // What the records of each name add up to.
  struct Counts {
    std::vector<StoredSum> by_name;  // Indexed by name id.
    WideSum total = 0;
    uint64_t functions = 0;  // The names that have a record.
  };

  bool Has(const instr::Record& record) const {
    return instr::MatchesCsFilter(record, sum.properties().flags,
                                  context_sensitive);
  }
  Counts CountByName() const;
  // The record of `function` that has the largest count, or else null.
  const instr::Record* Hottest(Guid function) const;

  const instr::Sum& sum;
  bool context_sensitive;
};

// The sum of a record's counters, or 0 if they are pseudo counts.
WideSum CountOf(const instr::RecordTable& table, const instr::Record& record);

inline InstrRecords RecordsOf(AnyProfile profile) {
  return {profile.instr()->sum(), profile.context_sensitive()};
}

// Calls `work` with the Profile or the InstrRecords of `profile`.
auto Visit(AnyProfile profile, auto work) {
  return profile.samples() != nullptr ? work(*profile.samples())
                                      : work(RecordsOf(profile));
}

// Valid for as long as the profile is.
const NameTable& NamesOf(AnyProfile profile);
// The text of `name`, which `profile` supplies if `name` is only a GUID. None
// if neither has it.
std::optional<std::string> TextOf(AnyProfile profile, NameRef name);
// Null unless it is a sample profile with a symbol list.
const NameTable* SymbolsOf(AnyProfile profile);

// The sum of all counts. It decodes everything, so damage is an error.
absl::StatusOr<uint64_t> TotalCount(AnyProfile profile, int threads);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_KINDS_H_
