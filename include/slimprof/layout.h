// Operations on calling contexts, and conversions between the three layouts of
// a profile: by context, nested and flat.
//
// Each works on any backend and returns a new profile in the same one. Only
// Flatten and cold trimming change a profile that is not context-sensitive.
// Where contexts with different checksums come together, the checksum with the
// most samples wins.
#ifndef SLIMPROF_LAYOUT_H_
#define SLIMPROF_LAYOUT_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"
#include "slimprof/types.h"

namespace slimprof {

struct LayoutOptions {
  int threads = 1;
  // Hears of saturated counts and conflicting checksums.
  WarningHandler warn = {};
};

// One function for each name: the sum of its contexts or, if there are no
// contexts, of its inlined copies.
absl::StatusOr<Profile> Flatten(const Profile& profile,
                                const LayoutOptions& options = {});

// Makes each context an inlinee of its caller. With `duplicate_into_base` it is
// also added to the top-level function of its name.
absl::StatusOr<Profile> Nest(const Profile& profile, bool duplicate_into_base,
                             const LayoutOptions& options = {});

// What becomes of the contexts whose total is below `threshold`.
struct ColdContextRule {
  uint64_t threshold = 0;
  // Drops them; with `merge`, drops those still cold after merging.
  bool trim = false;
  // Shortens them to their last `frames` frames, at least 1, and adds them up.
  bool merge = false;
  size_t frames = 1;
};

absl::StatusOr<Profile> ReduceColdContexts(const Profile& profile,
                                           const ColdContextRule& rule,
                                           const LayoutOptions& options = {});

// Keeps the last `frames` frames of each context, at least 1.
absl::StatusOr<Profile> LimitContextDepth(const Profile& profile, size_t frames,
                                          const LayoutOptions& options = {});

// Replaces adjacent repeats of up to `max_cycle` frames with one copy.
absl::StatusOr<Profile> CollapseRecursion(const Profile& profile,
                                          size_t max_cycle,
                                          const LayoutOptions& options = {});

}  // namespace slimprof

#endif  // SLIMPROF_LAYOUT_H_
