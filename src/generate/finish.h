#ifndef SLIMPROF_GENERATE_FINISH_H_
#define SLIMPROF_GENERATE_FINISH_H_

#include "absl/status/statusor.h"
#include "generate/sampled.h"
#include "generate/settings.h"
#include "slimprof/profile.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::generate {

// Pre-inlines, trims and nests `data`. The result is in `arena`.
absl::StatusOr<Profile> Finish(ProfileData data, Sampled& sampled,
                               const Settings& settings);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_FINISH_H_
