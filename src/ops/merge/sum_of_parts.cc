#include "ops/merge/sum_of_parts.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "base/histogram.h"
#include "ops/tally.h"
#include "storage/profile/scan.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {
namespace {

using Level = Remainder::Level;

// The counts that a summary is made of, with a level for each that occurs.
class HeldCounts {
 public:
  static absl::StatusOr<HeldCounts> Of(SourcePtr source, int threads) {
    if (source->contexts() != nullptr) {
      ASSIGN_OR_RETURN(source, AddUpContexts(source));
    }
    Collector collector;
    SummaryBuilder builder;
    RETURN_IF_ERROR(Collect(*source, {threads}, collector, builder));
    HeldCounts held;
    held.summary_ = builder.Finish({});
    std::vector<std::pair<uint64_t, uint64_t>> counts(collector.times.begin(),
                                                      collector.times.end());
    std::ranges::sort(counts, std::greater());
    Level level;
    for (const auto& [count, times] : counts) {
      level = {count, Saturate(level.samples + (WideSum{count} * times)),
               level.counts + times};
      held.levels_.push_back(level);
    }
    return held;
  }

  const Summary& summary() const { return summary_; }
  Level AtLeast(uint64_t count) const {
    const auto below = std::ranges::upper_bound(levels_, count, std::greater(),
                                                &Level::min_count);
    return below == levels_.begin() ? Level{} : below[-1];
  }

 private:
  struct Collector {
    void Add(size_t /*function*/, const FunctionTree& tree) {
      ForEachCountedNode(tree, [&](const Node& node) {
        for (const Record& record : tree.RecordsOf(node)) ++times[record.count];
      });
    }
    void Add(const Collector& other) {
      for (const auto& [count, more] : other.times) times[count] += more;
    }

    HashMap<uint64_t, uint64_t> times;
  };

  Summary summary_;
  std::vector<Level> levels_;
};

uint64_t Excess(uint64_t a, uint64_t b) { return a - std::min(a, b); }

// Between two levels, samples are taken to be spread evenly over the counts.
Level Interpolate(const std::vector<Level>& levels, uint64_t count) {
  const auto below = std::ranges::upper_bound(levels, count, std::greater(),
                                              &Level::min_count);
  if (below == levels.begin()) return {};
  const Level& above = below[-1];
  if (below == levels.end()) return above;
  const auto between = [&](uint64_t Level::* field) {
    return above.*field + Saturate(WideSum{(*below).*field - above.*field} *
                                   (above.min_count - count) /
                                   (above.min_count - below->min_count));
  };
  return {count, between(&Level::samples), between(&Level::counts)};
}

// How many times as large the counts of an input with `own` of `all` samples
// are in a sum with so many `functions`.
Factor Growth(uint64_t own, uint64_t all, FunctionCounts inputs,
              uint64_t functions) {
  if (own == 0 || all <= own || functions >= inputs.total) return {};
  if (functions <= inputs.most) return Factor::Of(all, own);
  const Factor overlap =
      Factor::Of(WideSum{inputs.total - functions} * inputs.most,
                 WideSum{inputs.total - inputs.most} * functions);
  return Factor{} + (overlap * Factor::Of(all - own, own));
}

}  // namespace

absl::StatusOr<Remainder> Remainder::Of(const SourcePtr& part, Summary whole,
                                        int threads) {
  ASSIGN_OR_RETURN(const HeldCounts held, HeldCounts::Of(part, threads));
  std::vector<Level> levels = {{SaturatingAdd(whole.max_count, 1)}};
  // The rows of a stored summary may be in any order.
  const auto add = [&](uint64_t count, uint64_t samples, uint64_t counts) {
    const Level last = levels.back();
    const Level have = held.AtLeast(count);
    levels.push_back({std::min(count, last.min_count),
                      std::max(Excess(samples, have.samples), last.samples),
                      std::max(Excess(counts, have.counts), last.counts)});
  };
  for (const Summary::Row& row : whole.rows) {
    if (row.num_counts == 0) continue;
    const WideSum share =
        WideSum{whole.total_count} * std::min(row.cutoff, kCutoffScale);
    add(row.min_count, Saturate((share + kCutoffScale - 1) / kCutoffScale),
        row.num_counts);
  }
  add(1, whole.total_count, 0);
  add(0, whole.total_count, whole.num_counts);
  const uint64_t functions =
      Excess(whole.num_functions, held.summary().num_functions);
  return Remainder{std::move(whole), std::move(levels), functions};
}

absl::StatusOr<Summary> EstimateWhole(const SourcePtr& sum,
                                      std::vector<Remainder> remainders,
                                      FunctionCounts inputs, int threads) {
  ASSIGN_OR_RETURN(const HeldCounts held, HeldCounts::Of(sum, threads));
  Summary summary = held.summary();
  bool saturated = false;
  for (const Remainder& rest : remainders) {
    summary.total_count =
        SaturatingAdd(summary.total_count,
                      rest.weight.Times(rest.levels.back().samples, saturated));
  }
  for (Remainder& rest : remainders) {
    rest.whole = rest.weight.Times(rest.whole);
    const Factor growth = Growth(rest.whole.total_count, summary.total_count,
                                 inputs, sum->size());
    // Counts that are added to one another become fewer.
    const auto fewer = [&](uint64_t number) {
      return (Factor{} / growth).Times(number, saturated);
    };
    for (Level& level : rest.levels) {
      level = {(rest.weight * growth).Times(level.min_count, saturated),
               rest.weight.Times(level.samples, saturated),
               fewer(level.counts)};
    }
    summary.num_counts =
        SaturatingAdd(summary.num_counts, rest.levels.back().counts);
    summary.num_functions =
        SaturatingAdd(summary.num_functions, fewer(rest.functions));
  }

  const auto at_least = [&](uint64_t count) {
    Level all = held.AtLeast(count);
    for (const Remainder& rest : remainders) {
      const Level more = Interpolate(rest.levels, count);
      all.samples = SaturatingAdd(all.samples, more.samples);
      all.counts = SaturatingAdd(all.counts, more.counts);
    }
    return all;
  };
  for (Summary::Row& row : summary.rows) {
    const WideSum goal =
        WideSum{summary.total_count} * row.cutoff / kCutoffScale;
    if (goal == 0) continue;
    // The largest count at which the goal is reached.
    row.min_count = 0;
    for (uint64_t bit = uint64_t{1} << 63U; bit != 0; bit >>= 1U) {
      if (at_least(row.min_count | bit).samples >= goal) row.min_count |= bit;
    }
    row.num_counts = std::max<uint64_t>(at_least(row.min_count).counts, 1);
    summary.max_count = std::max(summary.max_count, row.min_count);
  }
  for (const Remainder& rest : remainders) {
    for (const auto& [name, field] : kSummaryFigures)
      summary.*field = std::max(summary.*field, rest.whole.*field);
  }
  return summary;
}

}  // namespace slimprof::internal
