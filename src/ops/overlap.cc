#include "ops/overlap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/counts.h"
#include "base/errors.h"
#include "base/histogram.h"
#include "base/parallel.h"
#include "ops/derive.h"
#include "storage/profile/scan.h"

namespace slimprof {
namespace internal {
namespace {

// llvm-profdata rounds a similarity this close to 0 or 1.
constexpr double kEpsilon = 5e-6;

using Thresholds = std::array<uint64_t, 2>;  // Base, then test.

// The exact sums behind a SampleOverlap.
struct Sums {
  WideSum base = 0;
  WideSum test = 0;
  WideSum both = 0;
  WideSum base_only = 0;
  WideSum test_only = 0;

  SampleOverlap ToOverlap(double similarity) const {
    const WideSum either = base + test - both;
    return {.base = Saturate(base),
            .test = Saturate(test),
            .both = Saturate(both),
            .either = Saturate(either),
            .base_only = Saturate(base_only),
            .test_only = Saturate(test_only),
            .similarity = similarity,
            .both_share = Share(both, either),
            .base_only_share = Share(base_only, base),
            .test_only_share = Share(test_only, test)};
  }
};
constexpr std::array kSumFields = {&Sums::base, &Sums::test, &Sums::both,
                                   &Sums::base_only, &Sums::test_only};

void Count(SetOverlap& set, bool in_base, bool in_test, uint64_t count = 1) {
  set.base += in_base ? count : 0;
  set.test += in_test ? count : 0;
  set.both += in_base && in_test ? count : 0;
  set.either += in_base || in_test ? count : 0;
}

struct Blocks {
  WideSum sum = 0;
  uint64_t max = 0;
  uint64_t hot = 0;
};

Blocks BlocksOf(const FunctionTree& tree, const Node& top, uint64_t threshold) {
  Blocks blocks;
  for (const Node& node : std::span(&top, top.size)) {
    for (const Record& record : tree.RecordsOf(node)) {
      blocks.sum += record.count;
      blocks.max = std::max(blocks.max, record.count);
      blocks.hot += record.count >= threshold ? 1 : 0;
    }
  }
  return blocks;
}

// What is kept of a function until the sums of both profiles are known.
struct Compared {
  double similarity = 0;  // It ignores the function's weight.
  uint64_t test_max_count = 0;
  std::array<StoredSum, kSumFields.size()> stored_sums;
  std::array<bool, 2> present = {};
  std::array<bool, 2> hot = {};

  void Store(const Sums& sums) {
    for (size_t i = 0; i < kSumFields.size(); ++i)
      stored_sums[i] = StoredSum(sums.*kSumFields[i]);
  }
  void AddTo(Sums& sums) const {
    for (size_t i = 0; i < kSumFields.size(); ++i)
      sums.*kSumFields[i] += stored_sums[i].value();
  }
};

// Compares one function after another, on one thread.
class Comparer {
 public:
  // `on_tree` hears the side of each tree that is decoded.
  absl::StatusOr<Compared> Compare(const UnionSource& both, size_t function,
                                   Thresholds thresholds, auto on_tree) {
    thresholds_ = thresholds;
    Compared result;
    std::array<Blocks, 2> blocks;
    for (size_t side = 0; side < 2; ++side) {
      FunctionTree& tree = trees_[side];
      ASSIGN_OR_RETURN(result.present[side],
                       both.DecodeInput(function, side, tree));
      if (!result.present[side]) continue;
      on_tree(side, tree);
      blocks[side] = BlocksOf(tree, tree.root(), thresholds[side]);
      result.hot[side] = blocks[side].max >= thresholds[side];
    }
    sums_ = {.base = blocks[0].sum, .test = blocks[1].sum};
    for (size_t side = 0; side < 2; ++side)
      divisors_[side] = std::max(static_cast<double>(blocks[side].sum), 1.0);
    if (result.present[0] && result.present[1]) {
      const double similarity =
          Walk(SiteOrder(&both.names()), trees_[0].root(), trees_[1].root());
      result.similarity = similarity < kEpsilon ? 0 : similarity;
    } else {
      const size_t side = result.present[0] ? 0 : 1;
      AddOneSided(side, blocks[side].sum, blocks[side].hot);
    }
    result.Store(sums_);
    result.test_max_count = blocks[1].max;
    return result;
  }

  void Add(const Comparer& other) {
    for (uint64_t SetOverlap::* field :
         {&SetOverlap::base, &SetOverlap::test, &SetOverlap::both,
          &SetOverlap::either})
      hot_blocks_.*field += other.hot_blocks_.*field;
  }
  const SetOverlap& hot_blocks() const { return hot_blocks_; }

 private:
  // Add(), AddOneSided(), AddInlinee() and AddBodies() return how far apart the
  // two sides' shares of the function are.
  // A lone count is not widened, since a WideSum is slow to make a double of.
  template <typename Number>
  double Add(Number base, Number test, uint64_t blocks) {
    sums_.both += std::min(base, test);
    Count(hot_blocks_, base >= thresholds_[0], test >= thresholds_[1], blocks);
    // Subtracting twice rounds as llvm-profdata does.
    return 1 - (1 - std::abs((static_cast<double>(base) / divisors_[0]) -
                             (static_cast<double>(test) / divisors_[1])));
  }
  template <typename Number>
  double AddOneSided(size_t side, Number count, uint64_t blocks) {
    (side == 0 ? sums_.base_only : sums_.test_only) += count;
    return side == 0 ? Add<Number>(count, 0, blocks)
                     : Add<Number>(0, count, blocks);
  }
  double AddInlinee(size_t side, const Node& node) {
    const Blocks blocks = BlocksOf(trees_[side], node, thresholds_[side]);
    return AddOneSided(side, blocks.sum, blocks.hot);
  }

  double AddBodies(std::span<const Record> base, std::span<const Record> test) {
    double distance = 0;
    size_t b = 0;
    size_t t = 0;
    while (b < base.size() || t < test.size()) {
      if (t == test.size() ||
          (b < base.size() && base[b].where < test[t].where)) {
        distance += AddOneSided(0, base[b++].count, 1);
      } else if (b == base.size() || test[t].where < base[b].where) {
        distance += AddOneSided(1, test[t++].count, 1);
      } else {
        distance += Add(base[b++].count, test[t++].count, 1);
      }
    }
    return distance;
  }

  double Walk(const SiteOrder& order, const Node& base, const Node& test) {
    double distance =
        AddBodies(trees_[0].RecordsOf(base), trees_[1].RecordsOf(test));

    auto b = Inlinees(base).begin();
    auto t = Inlinees(test).begin();
    const auto b_end = Inlinees(base).end();
    const auto t_end = Inlinees(test).end();
    while (b != b_end || t != t_end) {
      if (t == t_end || (b != b_end && order.Compare(*b, *t) < 0)) {
        distance += AddInlinee(0, *b);
        ++b;
      } else if (b == b_end || order.Compare(*t, *b) < 0) {
        distance += AddInlinee(1, *t);
        ++t;
      } else {
        distance += 2 - (2 * Walk(order, *b, *t));
        ++b;
        ++t;
      }
    }
    return (2 - distance) / 2;
  }

  std::array<FunctionTree, 2> trees_;
  Thresholds thresholds_ = {};
  Sums sums_;
  std::array<double, 2> divisors_ = {};
  SetOverlap hot_blocks_;
};

absl::StatusOr<uint64_t> HotThreshold(const Profile& profile,
                                      const CompareOptions& options) {
  if (options.hot_count) return *options.hot_count;
  ASSIGN_OR_RETURN(
      const Summary summary,
      profile.GetSummary({.contextless = options.contextless_summary,
                          .threads = options.threads}));
  return ThresholdAt(summary, options.hot_cutoff);
}

// Weighs the functions, in an order that does not depend on threads.
void AddUp(const UnionSource& both, const std::vector<Compared>& functions,
           const OverlapObserver& observer, Overlap& overlap) {
  Sums all;
  for (const Compared& function : functions) {
    function.AddTo(all);
    Count(overlap.functions, function.present[0], function.present[1]);
    Count(overlap.hot_functions, function.hot[0], function.hot[1]);
  }
  double similarity = 0;
  for (const uint32_t number : KeyOrder(both)) {
    const Compared& function = functions[number];
    Sums sums;
    function.AddTo(sums);
    FunctionOverlap row{.in_base = function.present[0],
                        .in_test = function.present[1],
                        .test_max_count = function.test_max_count,
                        .samples = sums.ToOverlap(function.similarity),
                        .base_share = Share(sums.base, all.base),
                        .test_share = Share(sums.test, all.test)};
    row.samples.similarity *= 1 - std::abs(row.base_share - row.test_share);
    similarity +=
        WeighFunction(function.similarity, row.base_share, row.test_share);
    if (!observer.on_function) continue;
    row.name = both.KeyToString(both.key(number));
    observer.on_function(row, both.key(number).name, {all.base, all.test});
  }
  overlap.samples = all.ToOverlap(RoundedToOne(similarity));
}

}  // namespace

double WeighFunction(double alike, double base_share, double test_share) {
  return alike * (1 - std::abs(base_share - test_share)) *
         ((base_share / 2) + (test_share / 2));
}

double RoundedToOne(double similarity) {
  return 1 - similarity < kEpsilon ? 1 : similarity;
}

absl::StatusOr<Overlap> MeasureOverlap(const Profile& base, const Profile& test,
                                       const UnionSource& both,
                                       const Work& work,
                                       const CompareOptions& options,
                                       const OverlapObserver& observer) {
  Thresholds thresholds;
  ASSIGN_OR_RETURN(thresholds[0], HotThreshold(base, options));
  ASSIGN_OR_RETURN(thresholds[1], HotThreshold(test, options));

  std::vector<Compared> functions(both.size());
  PerWorker<Comparer> comparers(work);
  RETURN_IF_ERROR(ScanRuns(
      both, work, {.progress = options.progress, .stage = "comparing"},
      [&](size_t worker, size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
          const auto on_tree = [&](size_t side, const FunctionTree& tree) {
            if (observer.on_tree) observer.on_tree(worker, side, i, tree);
          };
          ASSIGN_OR_RETURN(functions[i], comparers[worker].Compare(
                                             both, i, thresholds, on_tree));
        }
        return absl::OkStatus();
      }));

  for (size_t worker = 1; worker < comparers.size(); ++worker)
    comparers[0].Add(comparers[worker]);
  Overlap overlap{.hot_blocks = comparers[0].hot_blocks()};
  AddUp(both, functions, observer, overlap);
  return overlap;
}

}  // namespace internal

absl::StatusOr<Overlap> CompareProfiles(const Profile& base,
                                        const Profile& test,
                                        const CompareOptions& options) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Overlap> {
    ASSIGN_OR_RETURN(const auto both, internal::SideBySide(base, test));
    internal::OverlapObserver observer;
    if (options.visit) {
      observer.on_function = [&options](const FunctionOverlap& row, auto...) {
        options.visit(row);
      };
    }
    return MeasureOverlap(base, test, *both, WorkOn(*both, options.threads),
                          options, observer);
  });
}

}  // namespace slimprof
