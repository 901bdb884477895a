// How alike two profiles are, by the measure of llvm-profdata.
#ifndef SLIMPROF_INSTR_OPS_OVERLAP_H_
#define SLIMPROF_INSTR_OPS_OVERLAP_H_

#include <array>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "instr/store/sum.h"

namespace slimprof::internal::instr {

// A figure for the counters, and then one for each kind of value.
using Figures = std::array<double, 1 + kValueKinds>;

struct OverlapShares {
  uint64_t entries = 0;
  Figures figures = {};
};

// The overlap of one record, whose entries are its counters, or of two whole
// profiles, whose entries are their records.
struct InstrOverlap {
  Figures base_sums = {};
  Figures test_sums = {};
  // The figures of these three groups are shares of the sums.
  OverlapShares common = {};
  OverlapShares mismatched = {};
  OverlapShares test_only = {};
};

// Whether `record` is context-sensitive if `cs` is set, and plain if not. In a
// front-end profile, by its `flags`, every record is both.
constexpr bool MatchesCsFilter(const Record& record, uint64_t flags, bool cs) {
  return (flags & kIr) == 0 || IsCsHash(record.hash) == cs;
}

// The profile that is compared with the base. It may be a file or a sum.
struct TestProfile {
  const NamePool& names;
  const RecordTable& table;
  uint64_t flags;
};

// Compares the context-sensitive records, or else the others. `visit` hears of
// each record of `test` that has been compared counter by counter. If either
// sum of counters is 0, the result has only the sums.
InstrOverlap MeasureOverlap(
    const Sum& base, const TestProfile& test, bool cs,
    absl::FunctionRef<void(const Record&, const InstrOverlap&)> visit);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_OVERLAP_H_
