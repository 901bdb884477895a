// What each kind of profile supplies to ExplainFunction().
#ifndef SLIMPROF_ANALYSIS_EXPLAIN_H_
#define SLIMPROF_ANALYSIS_EXPLAIN_H_

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/binary/binary_reader.h"
#include "analysis/kinds.h"
#include "analysis/search/name_search.h"

namespace slimprof::internal::analysis {

// The lists of calls in a FunctionReport, in its order.
enum Relation : uint8_t {
  kCallers,
  kInliners,
  kContexts,
  kCallees,
  kInlinees,
  kRelations
};

// Whether the other function makes the calls, and so has their offsets.
constexpr bool IsInbound(size_t relation) { return relation < kCallees; }

// A FunctionReport before its lists are sorted, cut and placed in the source.
struct FunctionFacts {
  struct Call {
    OwnedName name;
    WideSum count;
    std::optional<Offset> offset = {};  // Of the hottest call.
    // A top-level function that has the call, which spares a search of the
    // program for the debug information of an inlined function.
    std::optional<OwnedName> host = {};
  };
  struct Line {
    WideSum count() const { return own + inlined; }

    Offset offset;
    WideSum own = 0;
    WideSum inlined = 0;
    std::optional<OwnedName> callee = {};  // The hottest.
  };

  FunctionReport report = {};  // Has its unit, ranks, verdict and versions.
  std::array<std::vector<Call>, kRelations> calls = {};
  Rows<Line> lines = {};
};

absl::StatusOr<FunctionFacts> FactsOf(const Profile& profile, NameRef function,
                                      const ExplainOptions& options);
absl::StatusOr<FunctionFacts> FactsOf(InstrRecords records, NameRef function,
                                      const ExplainOptions& options);

// For each of `functions`, its total with its inlined copies, as Unranked()
// gives it.
using Totals = std::vector<FunctionReport::Rank>;
absl::StatusOr<Totals> TotalsOf(const Profile& profile,
                                std::span<const OwnedName> functions,
                                int threads);
absl::StatusOr<Totals> TotalsOf(InstrRecords records,
                                std::span<const OwnedName> functions,
                                int threads);

// The lines of `function` in all its copies, for a comparison of two profiles.
struct SampledLines {
  std::vector<FunctionFacts::Line> lines;
  WideSum whole;  // The samples on all lines of the profile.
};
absl::StatusOr<SampledLines> LinesOf(const Profile& profile, NameRef function,
                                     int threads);

// A count and its share, without a place in the ranking. Inlinees' totals can
// add up to more than the whole, so the share is capped.
inline FunctionReport::Rank Unranked(WideSum count, WideSum whole) {
  return {Saturate(count), Saturate(whole), std::min(Share(count, whole), 1.0)};
}

// Where `count` stands among the `count_of` each of `rows`.
FunctionReport::Rank RankAmong(WideSum count, WideSum whole, const auto& rows,
                               auto count_of) {
  FunctionReport::Rank rank = Unranked(count, whole);
  size_t hotter = 0;
  for (const auto& row : rows) {
    const WideSum other = std::invoke(count_of, row);
    rank.ranked += other != 0 ? 1 : 0;
    hotter += other > count ? 1 : 0;
  }
  if (count != 0) rank.rank = hotter + 1;
  return rank;
}

// A verdict that has only its thresholds.
FunctionReport::Verdict StartVerdict(const Summary& summary,
                                     const ThresholdOptions& options);
// Sets the heat and the reason of `verdict` from `count`. `what` names that
// count in the reason, as "its largest count" does.
void JudgeCount(const char* what, uint64_t count,
                FunctionReport::Verdict& verdict);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_EXPLAIN_H_
