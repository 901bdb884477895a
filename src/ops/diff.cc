// Which functions gained or lost share between two sample profiles.

#include "ops/diff.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "base/errors.h"
#include "base/hash_table.h"
#include "ops/derive.h"
#include "ops/overlap.h"
#include "storage/profile/scan.h"

namespace slimprof {
namespace internal {
namespace {

// The samples that each side has on each line of each function, wherever that
// is inlined. A name has only one id.
class LineSamples {
 public:
  void Add(size_t side, const FunctionTree& tree) {
    ForEachCountedNode(tree, [&](const Node& node) {
      for (const auto& [where, count] : tree.RecordsOf(node)) {
        if (count != 0) lines_[{node.name, where.line}][side].Add(count);
      }
    });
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

// What each worker gathers of both sides while the overlap is measured.
class DiffPass {
 public:
  // Each side fills a copy of `empty`, if there is one.
  DiffPass(const UnionSource& both, const std::optional<Tally>& empty,
           int threads)
      : both_(both),
        threads_(threads),
        // A worker may meet a line or two of every name.
        work_(WorkOn(both, threads, 64 * both.names().size())),
        workers_(work_) {
    for (size_t i = 0; empty && i < workers_.size(); ++i)
      workers_[i].tallies.assign(2, *empty);
  }

  absl::StatusOr<Overlap> Run(const Profile& before, const Profile& after,
                              OverlapObserver observer) {
    observer.on_tree = [this](size_t worker, size_t side, size_t function,
                              const FunctionTree& tree) {
      auto& [tallies, lines] = workers_[worker];
      if (!tallies.empty()) tallies[side].Add(function, tree);
      lines.Add(side, tree);
    };
    return MeasureOverlap(before, after, both_, work_, {.threads = threads_},
                          observer);
  }

  // The samples in the inlined copies of `name`, once all trees have been seen.
  WideSum InlinedSamples(size_t side, NameId name) {
    WideSum samples = 0;
    for (size_t i = 0; i < workers_.size() && !workers_[i].tallies.empty(); ++i)
      samples += workers_[i].tallies[side].Of(name).copies.value();
    return samples;
  }

  // Each of these two adds up the workers' results, and may be called once.
  double TakeSimilarity() {
    for (size_t i = 1; i < workers_.size(); ++i)
      workers_[0].lines.Add(workers_[i].lines);
    return workers_[0].lines.Similarity();
  }
  std::vector<Tally> TakeTallies() {
    for (size_t i = 1; i < workers_.size(); ++i) {
      for (size_t side = 0; side < 2; ++side)
        workers_[0].tallies[side].Add(workers_[i].tallies[side]);
    }
    return std::move(workers_[0].tallies);
  }

 private:
  struct Worker {
    std::vector<Tally> tallies;
    LineSamples lines;
  };

  const UnionSource& both_;
  int threads_;
  Work work_;
  PerWorker<Worker> workers_;
};

// A side that has samples of a function only in inlined copies is said to lack
// the function, and gets the samples of those copies.
void CountInlinedCopies(DiffPass& pass, NameId name, std::array<WideSum, 2> all,
                        FunctionOverlap& row) {
  const SampleOverlap own = row.samples;
  if (own.base == 0 && (own.test != 0 || !row.in_base)) {
    const WideSum inlined = pass.InlinedSamples(0, name);
    row.in_base = row.in_base && inlined == 0;
    row.samples.base = Saturate(inlined);
    row.base_share = Share(inlined, all[0]);
  }
  if (own.test == 0 && (own.base != 0 || !row.in_test)) {
    const WideSum inlined = pass.InlinedSamples(1, name);
    row.in_test = row.in_test && inlined == 0;
    row.samples.test = Saturate(inlined);
    row.test_share = Share(inlined, all[1]);
  }
}

void Classify(const FunctionOverlap& function, ProfileDiff& diff) {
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
}

absl::StatusOr<ProfileDiff> Diff(const Profile& before, const Profile& after,
                                 int threads) {
  ASSIGN_OR_RETURN(const auto both, SideBySide(before, after));
  std::optional<Tally> copies;
  if (both->contexts() == nullptr)
    copies.emplace(*both, Tally::Measure::kAllLines, Tally::Copies::kOfEntries);
  DiffPass pass(*both, copies, threads);
  ProfileDiff diff;
  const auto add = [&](FunctionOverlap& row, NameId name,
                       std::array<WideSum, 2> all) {
    CountInlinedCopies(pass, name, all, row);
    Classify(row, diff);
  };
  ASSIGN_OR_RETURN(diff.overlap, pass.Run(before, after, {.on_function = add}));
  diff.similarity = pass.TakeSimilarity();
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

absl::StatusOr<OwnLineDiff> DiffOwnLines(const Profile& before,
                                         const Profile& after, int threads) {
  ASSIGN_OR_RETURN(const auto both, SideBySide(before, after));
  DiffPass pass(
      *both, Tally(*both, Tally::Measure::kOwnLines, Tally::Copies::kSampled),
      threads);
  ASSIGN_OR_RETURN(const Overlap overlap, pass.Run(before, after, {}));
  return OwnLineDiff{overlap, both, pass.TakeTallies(), pass.TakeSimilarity()};
}

}  // namespace internal

absl::StatusOr<ProfileDiff> DiffProfiles(const Profile& before,
                                         const Profile& after, int threads) {
  return internal::CatchOutOfMemory(internal::Diff, before, after, threads);
}

}  // namespace slimprof
