#include "slimprof/compare.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "base/counts.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "base/histogram.h"
#include "base/parallel.h"
#include "ops/derive.h"
#include "ops/tally.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/union_source.h"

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

// What a function adds to the similarity of two profiles, if it has those
// shares of them and the spread of its samples is so far `alike`.
double WeighFunction(double alike, double base_share, double test_share) {
  return alike * (1 - std::abs(base_share - test_share)) *
         ((base_share / 2) + (test_share / 2));
}

double RoundedToOne(double similarity) {
  return 1 - similarity < kEpsilon ? 1 : similarity;
}

// The samples that each side has on each line of each function, wherever that
// is inlined. A name has only one id.
class LineSamples {
 public:
  void Add(size_t side, const FunctionTree& tree) {
    for (size_t i = 0; i < tree.nodes.size();) {
      const Node& node = tree.nodes[i];
      if (i != 0 && IsDuplicate(node)) {
        i += node.size;
        continue;
      }
      for (const auto& [where, count] : tree.RecordsOf(node)) {
        if (count != 0) lines_[{node.name, where.line}][side].Add(count);
      }
      ++i;
    }
  }
  void Add(const LineSamples& other) {
    for (const auto& [line, more] : other.lines_) {
      Sides& sums = lines_[line];
      for (size_t side = 0; side < 2; ++side)
        sums[side].Add(more[side].value());
    }
  }

  // What llvm-profdata would find if nothing were inlined.
  double Similarity() const {
    std::vector<const Entry*> lines;
    lines.reserve(lines_.size());
    for (const Entry& line : lines_) lines.push_back(&line);
    // Doubles must be added in an order that does not depend on hashes.
    std::ranges::sort(lines, {}, &Entry::first);
    const std::array<WideSum, 2> all = SumOf(lines);
    double similarity = 0;
    for (std::span<const Entry*> rest = lines; !rest.empty();) {
      const auto end = std::ranges::find_if(rest, [&rest](const Entry* line) {
        return line->first.first != rest[0]->first.first;
      });
      const std::span function(rest.begin(), end);
      rest = rest.subspan(function.size());
      const std::array<WideSum, 2> own = SumOf(function);
      double alike = 0;
      for (const Entry* line : function)
        alike += std::min(Share(line->second[0].value(), own[0]),
                          Share(line->second[1].value(), own[1]));
      similarity +=
          WeighFunction(alike, Share(own[0], all[0]), Share(own[1], all[1]));
    }
    return RoundedToOne(similarity);
  }

 private:
  using Sides = std::array<StoredSum, 2>;
  using Map = HashMap<std::pair<NameId, uint32_t>, Sides>;
  using Entry = Map::value_type;

  static std::array<WideSum, 2> SumOf(std::span<const Entry* const> lines) {
    std::array<WideSum, 2> sums = {};
    for (const Entry* line : lines) {
      for (size_t side = 0; side < 2; ++side)
        sums[side] += line->second[side].value();
    }
    return sums;
  }

  Map lines_;
};

// Compares one function after another, on one thread.
class Comparer {
 public:
  // Each side fills a copy of `empty`, if there is one.
  Comparer(const std::optional<Tally>& empty, bool with_lines) {
    if (empty) tallies_.assign(2, *empty);
    if (with_lines) lines_.emplace();
  }

  absl::StatusOr<Compared> Compare(const UnionSource& both, size_t function,
                                   Thresholds thresholds) {
    thresholds_ = thresholds;
    Compared result;
    std::array<Blocks, 2> blocks;
    for (size_t side = 0; side < 2; ++side) {
      FunctionTree& tree = trees_[side];
      ASSIGN_OR_RETURN(result.present[side],
                       both.DecodeInput(function, side, tree));
      if (!result.present[side]) continue;
      if (!tallies_.empty()) tallies_[side].Add(function, tree);
      if (lines_) lines_->Add(side, tree);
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
    for (size_t side = 0; side < tallies_.size(); ++side)
      tallies_[side].Add(other.tallies_[side]);
    if (lines_) lines_->Add(*other.lines_);
  }
  double SimilarityOfLines() const { return lines_ ? lines_->Similarity() : 0; }
  const SetOverlap& hot_blocks() const { return hot_blocks_; }
  WideSum InlinedSamples(size_t side, NameId name) const {
    return tallies_.empty() ? 0 : tallies_[side].Of(name).copies.value();
  }
  std::vector<Tally> TakeTallies() { return std::move(tallies_); }

 private:
  // These return how far apart the two shares of the function are.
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
  std::vector<Tally> tallies_;
  std::optional<LineSamples> lines_;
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
           const Comparer& comparer, const CompareOptions& options,
           Overlap& overlap) {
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
    if (!options.visit) continue;
    row.name = both.KeyToString(both.key(number));
    const NameId name = both.key(number).name;
    if (const WideSum inlined = comparer.InlinedSamples(0, name);
        inlined != 0 && sums.base == 0 && (sums.test != 0 || !row.in_base)) {
      row.in_base = false;
      row.samples.base = Saturate(inlined);
      row.base_share = Share(inlined, all.base);
    }
    if (const WideSum inlined = comparer.InlinedSamples(1, name);
        inlined != 0 && sums.test == 0 && (sums.base != 0 || !row.in_test)) {
      row.in_test = false;
      row.samples.test = Saturate(inlined);
      row.test_share = Share(inlined, all.test);
    }
    options.visit(row);
  }
  overlap.samples = all.ToOverlap(RoundedToOne(similarity));
}

enum class Tallies : uint8_t {
  kNone,
  // A side that has samples of a function only in inlined copies lacks it in
  // the row that is visited, and has those samples there.
  kCopies,
  kOwnLines,
};

absl::StatusOr<TalliedComparison> Compare(const Profile& base,
                                          const Profile& test,
                                          const CompareOptions& options,
                                          Tallies tallies) {
  ASSIGN_OR_RETURN(const auto both, SideBySide(base, test));
  Thresholds thresholds;
  ASSIGN_OR_RETURN(thresholds[0], HotThreshold(base, options));
  ASSIGN_OR_RETURN(thresholds[1], HotThreshold(test, options));

  std::vector<Compared> functions(both->size());
  const bool with_lines = tallies != Tallies::kNone;
  // A worker may meet a line or two of every name.
  const Work work = WorkOn(*both, options.threads,
                           with_lines ? 64 * both->names().size() : 0);
  std::optional<Tally> empty;
  if (tallies == Tallies::kOwnLines) {
    empty.emplace(*both, Tally::Measure::kOwnLines, Tally::Copies::kSampled);
  } else if (tallies == Tallies::kCopies && both->contexts() == nullptr) {
    empty.emplace(*both, Tally::Measure::kAllLines, Tally::Copies::kOfEntries);
  }
  PerWorker<Comparer> comparers(work, empty, with_lines);
  RETURN_IF_ERROR(ScanRuns(
      *both, work, {.progress = options.progress, .stage = "comparing"},
      [&](size_t worker, size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
          ASSIGN_OR_RETURN(functions[i],
                           comparers[worker].Compare(*both, i, thresholds));
        }
        return absl::OkStatus();
      }));

  for (size_t worker = 1; worker < comparers.size(); ++worker)
    comparers[0].Add(comparers[worker]);
  Overlap overlap{.hot_blocks = comparers[0].hot_blocks()};
  AddUp(*both, functions, comparers[0], options, overlap);
  return TalliedComparison{overlap, both, comparers[0].TakeTallies(),
                           comparers[0].SimilarityOfLines()};
}

absl::StatusOr<ProfileDiff> Diff(const Profile& before, const Profile& after,
                                 int threads) {
  ProfileDiff diff;
  const auto classify = [&diff](const FunctionOverlap& function) {
    if (!function.in_base) {
      (function.samples.base == 0 ? diff.appeared : diff.no_longer_inlined)
          .push_back(function);
    } else if (!function.in_test) {
      (function.samples.test == 0 ? diff.vanished : diff.now_inlined)
          .push_back(function);
    } else if (function.test_share != function.base_share) {
      (function.test_share > function.base_share ? diff.hotter : diff.colder)
          .push_back(function);
    }
  };
  ASSIGN_OR_RETURN(
      const TalliedComparison compared,
      Compare(before, after, {.visit = classify, .threads = threads},
              Tallies::kCopies));
  diff.overlap = compared.overlap;
  diff.similarity = compared.similarity;
  for (auto* list : {&diff.hotter, &diff.colder, &diff.appeared, &diff.vanished,
                     &diff.now_inlined, &diff.no_longer_inlined}) {
    std::ranges::stable_sort(
        *list, std::greater(), [](const FunctionOverlap& function) {
          return std::abs(function.test_share - function.base_share);
        });
  }
  return diff;
}

}  // namespace

absl::StatusOr<TalliedComparison> CompareOwnLines(const Profile& base,
                                                  const Profile& test,
                                                  int threads) {
  return Compare(base, test, {.threads = threads}, Tallies::kOwnLines);
}

}  // namespace internal

absl::StatusOr<Overlap> CompareProfiles(const Profile& base,
                                        const Profile& test,
                                        const CompareOptions& options) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Overlap> {
    ASSIGN_OR_RETURN(
        const auto compared,
        internal::Compare(base, test, options, internal::Tallies::kNone));
    return compared.overlap;
  });
}

absl::StatusOr<ProfileDiff> DiffProfiles(const Profile& before,
                                         const Profile& after, int threads) {
  return internal::CatchOutOfMemory(internal::Diff, before, after, threads);
}

}  // namespace slimprof
