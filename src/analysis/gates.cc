#include "analysis/gates.h"

#include <algorithm>

#include "analysis/kinds.h"
#include "base/errors.h"

namespace slimprof::internal::analysis {
namespace {

// A profile that matched 9% cost its program 8.8% more instructions than none,
// while fresh ones saved four programs between 2% and 23%. On a straight line
// between those, a typical profile stops paying at a match of about a half.
constexpr double kDefaultMinMatch = 0.5;

std::optional<Breach> CheckLimit(Breach::Gate gate, double share,
                                 std::optional<double> limit) {
  // A share that equals its limit must not fail by rounding.
  constexpr double kRounding = 1e-12;
  const bool is_floor =
      gate == Breach::kMinMatch || gate == Breach::kMinSimilarity;
  if (!limit || (is_floor ? *limit - share : share - *limit) <= kRounding)
    return std::nullopt;
  return Breach{gate, share, *limit};
}

std::optional<Breach> FindBreach(const Drift& drift, const Limits& limits) {
  const Changes& changes = drift.changes;
  const uint64_t then = changes.old_total;
  if (then == 0 && (limits.max_lost || limits.max_drop))
    return Breach{Breach::kEmptyBaseline};
  const double drop = Share(then - std::min(then, changes.new_total), then);
  auto breach = CheckLimit(Breach::kMinSimilarity, changes.similarity,
                           limits.min_similarity);
  if (!breach)
    breach = CheckLimit(Breach::kMaxLost, drift.lost, limits.max_lost);
  if (!breach) breach = CheckLimit(Breach::kMaxDrop, drop, limits.max_drop);
  return breach;
}

absl::StatusOr<Drift> CheckRound(AnyProfile baseline, AnyProfile profile,
                                 const Limits& limits, int threads) {
  Drift drift{.changes = {}, .context_sensitive = profile.context_sensitive()};
  ASSIGN_OR_RETURN(
      drift.changes,
      FindChanges(baseline, profile, {.own_lines = true, .threads = threads}));
  for (const Changes::Function& function : drift.changes.vanished)
    drift.lost += function.change.old_share;
  drift.breach = FindBreach(drift, limits);
  return drift;
}

}  // namespace

std::optional<Breach> CheckFit(const Fit& fit, const Limits& limits) {
  return CheckLimit(Breach::kMinMatch, fit.match,
                    limits.min_match.value_or(kDefaultMinMatch));
}

absl::StatusOr<Drift> CheckDrift(AnyProfile baseline, AnyProfile profile,
                                 const Limits& limits, int threads) {
  ASSIGN_OR_RETURN(Drift first, CheckRound(baseline, profile, limits, threads));
  if (baseline.instr() == nullptr ||
      (baseline.instr()->sum().properties().flags & instr::kContextSensitive) ==
          0)
    return first;
  ASSIGN_OR_RETURN(Drift second,
                   CheckRound({*baseline.instr(), true},
                              {*profile.instr(), true}, limits, threads));
  const bool second_decides = second.changes.old_total != 0 &&
                              (second.breach || first.changes.old_total == 0);
  return std::move(second_decides ? second : first);
}

}  // namespace slimprof::internal::analysis
