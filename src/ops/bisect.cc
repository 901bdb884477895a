#include "slimprof/bisect.h"

#include <algorithm>
#include <optional>
#include <span>

#include "base/status_macros.h"
#include "ops/derive.h"
#include "ops/fingerprint.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile_data.h"
#include "storage/union_source.h"

namespace slimprof {
namespace internal {
namespace {

constexpr size_t kGood = 0;
constexpr size_t kBad = 1;

// Functions of the union, each as one side has it.
class Mixture final : public FunctionSource {
 public:
  struct Pick {
    uint32_t function;
    uint32_t side;
  };

  Mixture(std::shared_ptr<const UnionSource> both, std::vector<Pick> picks)
      : FunctionSource(both->tables()),
        both_(std::move(both)),
        picks_(std::move(picks)) {}

  size_t size() const override { return picks_.size(); }
  FunctionKey key(size_t function) const override {
    return both_->key(picks_[function].function);
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    return both_
        ->DecodeInput(picks_[function].function, picks_[function].side, tree)
        .status();
  }
  bool frozen() const override { return both_->frozen(); }

 private:
  std::shared_ptr<const UnionSource> both_;
  std::vector<Pick> picks_;
};

class Search {
 public:
  Search(std::shared_ptr<const UnionSource> both, ProfileProperties properties,
         Judge judge)
      : both_(std::move(both)),
        properties_(std::move(properties)),
        judge_(judge) {}

  absl::StatusOr<Bisection> Run() {
    ASSIGN_OR_RETURN(Functions suspects, FindDifferences());
    if (suspects.empty()) {
      return absl::FailedPreconditionError(
          "the two profiles have the same functions and counts");
    }
    Bisection result{.differing_functions = suspects.size()};
    ASSIGN_OR_RETURN(Verdict verdict, Test({}, {}));
    if (verdict != Verdict::kGood) {
      return absl::FailedPreconditionError("the good profile does not pass");
    }
    ASSIGN_OR_RETURN(verdict, Test({}, suspects));
    if (verdict != Verdict::kBad) {
      return absl::FailedPreconditionError(
          "the functions of the bad profile do not fail; if the file does, the "
          "cause is in its "
          "format, flags, summary or symbol list");
    }
    while (verdict == Verdict::kBad) {
      Culprits& culprits = result.causes.emplace_back();
      ASSIGN_OR_RETURN(const Functions found,
                       FindCause(suspects, culprits.minimal));
      Functions innocent;
      for (const uint32_t function : suspects) {
        if (std::ranges::binary_search(found, function)) {
          culprits.functions.push_back(
              both_->KeyToString(both_->key(function)));
        } else {
          innocent.push_back(function);
        }
      }
      suspects = std::move(innocent);
      if (suspects.empty()) return result;
      ASSIGN_OR_RETURN(verdict, Test({}, suspects));
    }
    result.complete = verdict == Verdict::kGood;
    return result;
  }

 private:
  using Functions = std::vector<uint32_t>;
  using Span = std::span<const uint32_t>;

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

  absl::StatusOr<Verdict> Test(Span needed, Span others) {
    std::vector<uint32_t> sides(both_->size(), kGood);
    for (const Span functions : {needed, others}) {
      for (const uint32_t function : functions) sides[function] = kBad;
    }
    std::vector<Mixture::Pick> picks;
    for (uint32_t function = 0; function < sides.size(); ++function) {
      if (present_[sides[function]][function])
        picks.push_back({function, sides[function]});
    }
    ASSIGN_OR_RETURN(
        const Profile candidate,
        MakeProfile(
            {std::make_shared<Mixture>(both_, std::move(picks)), properties_},
            LazyBackend()));
    return judge_(candidate, needed.size() + others.size());
  }

  // The last function of the shortest failing prefix is needed. Keep it, and
  // look again before it until the kept ones fail alone. The result is sorted.
  absl::StatusOr<Functions> FindCause(Span suspects, bool& minimal) {
    Functions needed;
    while (!suspects.empty()) {
      ASSIGN_OR_RETURN(const Range last, Narrow(needed, suspects));
      needed.insert(needed.end(), suspects.begin() + last.begin,
                    suspects.begin() + last.end);
      suspects = suspects.first(last.begin);
      minimal = minimal && last.size() == 1;
      if (suspects.empty()) break;
      ASSIGN_OR_RETURN(const Verdict alone, Test(needed, {}));
      if (alone == Verdict::kBad) break;
      minimal = minimal && alone == Verdict::kGood;
    }
    std::ranges::sort(needed);
    return needed;
  }

  // The first `begin` suspects pass and the first `end` fail. Only skips leave
  // more than one between them.
  absl::StatusOr<Range> Narrow(Span needed, Span suspects) {
    Range range{0, static_cast<uint32_t>(suspects.size())};
    std::vector<bool> skipped(suspects.size());
    while (const std::optional<uint32_t> length = NextLength(range, skipped)) {
      ASSIGN_OR_RETURN(const Verdict verdict,
                       Test(needed, suspects.first(*length)));
      if (verdict == Verdict::kSkip) {
        skipped[*length] = true;
      } else {
        (verdict == Verdict::kGood ? range.begin : range.end) = *length;
      }
    }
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
  Judge judge_;
  std::array<std::vector<bool>, 2> present_;
};

}  // namespace
}  // namespace internal

absl::StatusOr<Bisection> Bisect(const Profile& good, const Profile& bad,
                                 Judge judge) {
  ASSIGN_OR_RETURN(auto both, internal::SideBySide(good, bad));
  internal::ProfileProperties properties = internal::DataOf(good).properties;
  properties.summary.reset();
  properties.flags.md5_names |= bad.flags().md5_names;
  return internal::Search(std::move(both), std::move(properties), judge).Run();
}

}  // namespace slimprof
