// Saved verdicts carry no record of their candidates, so the order in which
// Test() is called is part of the format of a state file.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/losses.h"
#include "io/gcov/source_files.h"
#include "ops/derive.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/bisect.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/union_source.h"
#include "storage/profile/view.h"
#include "storage/tree/function_tree.h"

namespace slimprof {
namespace internal {
namespace {

constexpr size_t kGood = 0;
constexpr size_t kBad = 1;

// The functions of a candidate, each from the good or from the bad profile.
class CandidateView final : public SourceView {
 public:
  struct Pick {
    uint32_t function;
    uint32_t side;
  };

  CandidateView(std::shared_ptr<const UnionSource> both,
                std::vector<Pick> picks)
      : SourceView(both), both_(std::move(both)), picks_(std::move(picks)) {}

  size_t size() const override { return picks_.size(); }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    return both_
        ->DecodeInput(picks_[function].function, picks_[function].side, tree)
        .status();
  }
  bool frozen() const override { return both_->frozen(); }

 protected:
  size_t Inner(size_t function) const override {
    return picks_[function].function;
  }

 private:
  std::shared_ptr<const UnionSource> both_;
  std::vector<Pick> picks_;
};

class Search {
 public:
  Search(std::shared_ptr<const UnionSource> both, ProfileProperties properties,
         bool by_spelling, Judge judge, BisectProgress& progress)
      : both_(std::move(both)),
        properties_(std::move(properties)),
        by_spelling_(by_spelling),
        judge_(judge),
        progress_(progress) {}

  absl::StatusOr<Bisection> Run() {
    ASSIGN_OR_RETURN(const Functions suspects, FindDifferences());
    if (suspects.empty()) {
      return FailedPrecondition(
          "the two profiles have the same functions and counts");
    }
    absl::Status status = FindCauses(suspects);
    if (contradicted_) {
      // Nothing tells which of the verdicts were wrong.
      progress_ = {};
      step_ = confirmations_ = 0;
      found_.clear();
      status = FindCauses(suspects);
    }
    progress_.found = NamesOf(found_);
    progress_.suspects = NamesOf(narrowed_);
    RETURN_IF_ERROR(status);
    return progress_.confirmed;
  }

 private:
  using Functions = std::vector<uint32_t>;
  using Span = std::span<const uint32_t>;

  absl::Status FindCauses(Functions suspects) {
    const size_t saved = progress_.verdicts.size();
    Bisection& result = progress_.confirmed;
    result = {.differing_functions = suspects.size()};
    ASSIGN_OR_RETURN(Verdict verdict, Test({}, {}));
    if (verdict != Verdict::kGood) {
      return FailedPrecondition("the good profile does not pass");
    }
    ASSIGN_OR_RETURN(verdict, Test({}, suspects));
    if (verdict != Verdict::kBad) {
      return FailedPrecondition(
          "the functions of the bad profile do not fail; if the file does, the "
          "cause is in its "
          "format, flags, summary or symbol list");
    }
    while (verdict == Verdict::kBad) {
      bool minimal = true;
      ASSIGN_OR_RETURN(const Functions cause, FindCause(suspects, minimal));
      RETURN_IF_ERROR(Confirm(cause, minimal));
      result.causes.push_back({NamesOf(std::exchange(found_, {})), minimal});
      std::erase_if(suspects, [&](uint32_t function) {
        return std::ranges::binary_search(cause, function);
      });
      if (suspects.empty()) return absl::OkStatus();
      ASSIGN_OR_RETURN(verdict, Test({}, suspects));
    }
    // Only a fresh run notices a test that has changed since the last call.
    if (step_ <= saved) {
      ASSIGN_OR_RETURN(verdict, Ask({}, suspects));
      RETURN_IF_ERROR(Require(verdict != Verdict::kBad));
    }
    result.complete = verdict == Verdict::kGood;
    return absl::OkStatus();
  }

  std::vector<std::string> NamesOf(Span functions) const {
    std::vector<std::string> names;
    for (const uint32_t function : functions) names.push_back(NameOf(function));
    return names;
  }

  std::string NameOf(uint32_t function) const {
    std::string key = both_->KeyToString(both_->key(function));
    if (!by_spelling_) return key;
    std::string name(NameIn(key));
    if (const auto file = FileIn(key);
        file && properties_.gcov_details->HasSeveralFiles(name)) {
      name.append(" (").append(*file).append(")");
    }
    return name;
  }

  // By fresh runs: the cause fails, and does not without any one function.
  absl::Status Confirm(Span cause, bool minimal) {
    RETURN_IF_ERROR(Expect(cause, {}, {Verdict::kBad}));
    if (!minimal || cause.size() == 1) return Expect({}, {}, {Verdict::kGood});
    for (size_t i = 0; i < cause.size(); ++i) {
      RETURN_IF_ERROR(Expect(cause.first(i), cause.subspan(i + 1),
                             {Verdict::kGood, Verdict::kSkip}));
    }
    return absl::OkStatus();
  }

  // A confirming run, which an earlier call may have made already.
  absl::Status Expect(Span needed, Span others,
                      std::initializer_list<Verdict> allowed) {
    if (confirmations_ == progress_.confirmations) {
      ASSIGN_OR_RETURN(const Verdict verdict, Ask(needed, others));
      RETURN_IF_ERROR(Require(std::ranges::count(allowed, verdict) != 0));
      ++progress_.confirmations;
    }
    ++confirmations_;
    return absl::OkStatus();
  }

  absl::Status Require(bool consistent) {
    if (consistent) return absl::OkStatus();
    contradicted_ = true;
    return FailedPrecondition(
        "the verdicts contradict each other in a second search too: the test "
        "is not repeatable, or taking more from the bad profile cures a "
        "failure");
  }

  absl::StatusOr<Functions> FindDifferences() {
    Functions differing;
    FunctionTree good;
    FunctionTree bad;
    for (std::vector<bool>& present : present_) present.resize(both_->size());
    for (const uint32_t function : KeyOrder(*both_)) {
      ASSIGN_OR_RETURN(present_[kGood][function],
                       both_->DecodeInput(function, kGood, good));
      ASSIGN_OR_RETURN(present_[kBad][function],
                       both_->DecodeInput(function, kBad, bad));
      if (present_[kGood][function] != present_[kBad][function] ||
          !SameTree(good, bad)) {
        differing.push_back(function);
      }
    }
    return differing;
  }

  // A step of the search, whose verdict may be a saved one.
  absl::StatusOr<Verdict> Test(Span needed, Span others) {
    if (step_ == progress_.verdicts.size()) {
      ASSIGN_OR_RETURN(const Verdict verdict, Ask(needed, others));
      progress_.verdicts.push_back(verdict);
    }
    return progress_.verdicts[step_++];
  }

  absl::StatusOr<Verdict> Ask(Span needed, Span others) {
    std::vector<uint32_t> sides(both_->size(), kGood);
    for (const Span functions : {needed, others}) {
      for (const uint32_t function : functions) sides[function] = kBad;
    }
    std::vector<CandidateView::Pick> picks;
    for (uint32_t function = 0; function < sides.size(); ++function) {
      if (present_[sides[function]][function])
        picks.push_back({function, sides[function]});
    }
    ProfileData data{std::make_shared<CandidateView>(both_, std::move(picks)),
                     properties_};
    if (by_spelling_) {
      ASSIGN_OR_RETURN(data,
                       AddUpNamesakes(data.functions, *properties_.gcov_details,
                                      properties_));
    }
    ASSIGN_OR_RETURN(const Profile candidate,
                     MakeProfile(std::move(data), LazyBackend()));
    return judge_(candidate, needed.size() + others.size());
  }

  // The last function of the shortest failing prefix is needed. Keep it, and
  // look again before it until the kept ones fail alone. The result is sorted.
  absl::StatusOr<Functions> FindCause(Span suspects, bool& minimal) {
    while (!suspects.empty()) {
      ASSIGN_OR_RETURN(const Range last, Narrow(found_, suspects));
      found_.insert(found_.begin(), suspects.begin() + last.begin,
                    suspects.begin() + last.end);
      suspects = suspects.first(last.begin);
      minimal = minimal && last.size() == 1;
      if (suspects.empty()) break;
      ASSIGN_OR_RETURN(const Verdict alone, Test(found_, {}));
      if (alone == Verdict::kBad) break;
      minimal = minimal && alone == Verdict::kGood;
      // After one false failure, every suspect in turn would seem needed.
      RETURN_IF_ERROR(Expect(found_, suspects, {Verdict::kBad}));
    }
    Functions cause = found_;
    std::ranges::sort(cause);
    return cause;
  }

  // The first `begin` suspects pass and the first `end` fail. Only skips leave
  // more than one between them.
  absl::StatusOr<Range> Narrow(Span needed, Span suspects) {
    Range range{0, static_cast<uint32_t>(suspects.size())};
    std::vector<bool> skipped(suspects.size());
    while (const std::optional<uint32_t> length = NextLength(range, skipped)) {
      narrowed_.assign(suspects.begin() + range.begin,
                       suspects.begin() + range.end);
      ASSIGN_OR_RETURN(const Verdict verdict,
                       Test(needed, suspects.first(*length)));
      if (verdict == Verdict::kSkip) {
        skipped[*length] = true;
      } else {
        (verdict == Verdict::kGood ? range.begin : range.end) = *length;
      }
    }
    narrowed_.clear();
    return range;
  }

  // The middle of the widest untried stretch, since skips come in runs.
  static std::optional<uint32_t> NextLength(Range range,
                                            const std::vector<bool>& skipped) {
    Range widest;
    uint32_t from = range.begin;
    for (uint32_t to = from + 1; to <= range.end; ++to) {
      if (to < range.end && !skipped[to]) continue;
      if (to - from > widest.size()) widest = {from, to};
      from = to;
    }
    if (widest.size() < 2) return std::nullopt;
    return widest.begin + static_cast<uint32_t>(widest.size() / 2);
  }

  std::shared_ptr<const UnionSource> both_;
  ProfileProperties properties_;
  bool by_spelling_;  // As in io/gcov/source_files.h.
  Judge judge_;
  BisectProgress& progress_;
  // How many of the verdicts and confirmations of `progress_` have been used.
  size_t step_ = 0;
  size_t confirmations_ = 0;
  bool contradicted_ = false;
  // Of the cause that is being sought, the functions that have been found, and
  // those among which the next lies. Both are in key order.
  Functions found_;
  Functions narrowed_;
  // Whether a side has a function, indexed by side and then by function.
  std::array<std::vector<bool>, 2> present_;
};

// The two profiles' clocks differ, so the good one's timestamps come first.
std::shared_ptr<const GcovDetails> DetailsOfBoth(const Profile& good,
                                                 const Profile& bad) {
  const auto both = std::make_shared<GcovDetails>();
  for (const Profile* profile : {&good, &bad}) {
    if (const auto details = DataOf(*profile).properties.gcov_details) {
      both->timestamps.insert(details->timestamps.begin(),
                              details->timestamps.end());
    }
  }
  return both->timestamps.empty() ? nullptr : both;
}

ProfileProperties CandidateProperties(const Profile& good, const Profile& bad) {
  ProfileProperties properties = DataOf(good).properties;
  properties.summary.reset();
  properties.known_part = false;
  properties.gcov_details = DetailsOfBoth(good, bad);
  if (good.size() == 0) {  // All that its candidates hold is of the other kind.
    properties.flags = bad.flags();
    properties.flags.partial = good.flags().partial;
  }
  properties.flags.md5_names = good.flags().md5_names || bad.flags().md5_names;
  properties.hashed_unique_suffixes |=
      DataOf(bad).properties.hashed_unique_suffixes;
  return properties;
}

absl::StatusOr<Bisection> RunSearch(const Profile& good, const Profile& bad,
                                    Judge judge, BisectProgress& progress) {
  ASSIGN_OR_RETURN(auto both, SideBySide(good, bad));
  const ProfileProperties properties = CandidateProperties(good, bad);
  const GcovDetails* details = properties.gcov_details.get();
  const bool by_spelling = details != nullptr && details->HasNamesakes();
  if (by_spelling) {
    std::vector<UnionInput> sides;
    for (const Profile* profile : {&good, &bad}) {
      ASSIGN_OR_RETURN(
          sides.emplace_back().source,
          SplitAndResolve(DataOf(*profile), *details, IgnoreWarning));
    }
    ASSIGN_OR_RETURN(both, UnionSource::Create(std::move(sides)));
  }
  return Search(std::move(both), properties, by_spelling, judge, progress)
      .Run();
}

}  // namespace
}  // namespace internal

absl::StatusOr<Bisection> Bisect(const Profile& good, const Profile& bad,
                                 Judge judge, BisectProgress* progress) {
  BisectProgress own;
  return internal::CatchOutOfMemory(internal::RunSearch, good, bad, judge,
                                    progress != nullptr ? *progress : own);
}

}  // namespace slimprof
