#ifndef SLIMPROF_OPS_SCALE_H_
#define SLIMPROF_OPS_SCALE_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "slimprof/layout.h"
#include "slimprof/profile.h"
#include "slimprof/summary.h"

namespace slimprof::internal {

// A positive decimal number, held exactly.
struct Factor {
  // Such as "0.05" or "3".
  static absl::StatusOr<Factor> Parse(std::string_view text);

  // Rounds to the nearest, but never to 0, which would mean "never run".
  uint64_t Times(uint64_t count, bool& saturated) const;
  Summary Times(Summary summary) const;

  uint64_t numerator = 1;
  uint64_t denominator = 1;
};

// Multiplies every count, total and head count.
absl::StatusOr<Profile> Scale(const Profile& profile, Factor factor,
                              const LayoutOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_SCALE_H_
