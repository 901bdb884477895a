// Compares two profiles of one kind, a function at a time. "Samples" here are
// sums of body counts, those of inlinees included, and never stored totals.

#ifndef SLIMPROF_COMPARE_H_
#define SLIMPROF_COMPARE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"

namespace slimprof {

// How the samples of two functions, or of two profiles, cover each other.
// The sums saturate at 2^64-1. The fractions come from the exact sums.
struct SampleOverlap {
  uint64_t base = 0;
  uint64_t test = 0;
  uint64_t both = 0;       // The sum of the smaller count at each location.
  uint64_t either = 0;     // The sum of the larger.
  uint64_t base_only = 0;  // At locations that the other side lacks.
  uint64_t test_only = 0;
  double similarity = 0;       // From 0 to 1, as llvm-profdata computes it.
  double both_share = 0;       // Of `either`.
  double base_only_share = 0;  // Of `base`.
  double test_only_share = 0;  // Of `test`.
};

struct FunctionOverlap {
  std::string name;  // Or the context, without brackets.
  bool in_base = false;
  bool in_test = false;
  uint64_t test_max_count = 0;
  SampleOverlap samples;
  // Of all the samples of that profile.
  double base_share = 0;
  double test_share = 0;
};

// How many things each side has.
struct SetOverlap {
  uint64_t base = 0;
  uint64_t test = 0;
  uint64_t both = 0;
  uint64_t either = 0;
};

struct Overlap {
  SampleOverlap samples;
  SetOverlap functions;
  SetOverlap hot_functions;
  SetOverlap hot_blocks;
};

struct CompareOptions {
  // Each profile's summary gives its hot threshold, unless `hot_count` is set.
  uint32_t hot_cutoff = kHotCutoff;
  std::optional<uint64_t> hot_count = {};
  // Whether a summary that has to be computed first merges contexts.
  bool contextless_summary = true;
  // If set, hears of every function of either profile, in key order.
  std::function<void(const FunctionOverlap&)> visit = {};
  int threads = 1;
  ProgressHandler progress = {};
};

absl::StatusOr<Overlap> CompareProfiles(const Profile& base,
                                        const Profile& test,
                                        const CompareOptions& options = {});

// Each list is by the size of the change in share, largest first.
struct ProfileDiff {
  Overlap overlap;
  std::vector<FunctionOverlap> hotter;
  std::vector<FunctionOverlap> colder;
  std::vector<FunctionOverlap> appeared;
  std::vector<FunctionOverlap> vanished;
  // Functions that one side has only inlined, in profiles without contexts.
  // That side's samples and share are those of the copies.
  std::vector<FunctionOverlap> now_inlined = {};
  std::vector<FunctionOverlap> no_longer_inlined = {};
  // From 0 to 1. Unlike that of `overlap`, it compares each function's own
  // lines, with all their contexts, inlined copies and discriminators added up.
  // So it does not fall when another build inlines differently.
  double similarity = 0;
};

absl::StatusOr<ProfileDiff> DiffProfiles(const Profile& before,
                                         const Profile& after, int threads = 1);

}  // namespace slimprof

#endif  // SLIMPROF_COMPARE_H_
