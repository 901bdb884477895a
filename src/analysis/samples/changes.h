// How the shares of functions differ between two sample profiles.
#ifndef SLIMPROF_ANALYSIS_SAMPLES_CHANGES_H_
#define SLIMPROF_ANALYSIS_SAMPLES_CHANGES_H_

#include "absl/status/statusor.h"
#include "cli/print/changes.h"
#include "slimprof/profile.h"

namespace slimprof::internal::cli {

// A function's samples are those of its top-level entry with its inlinees. With
// `inlined` they are those of its own lines, in all contexts and copies.
absl::StatusOr<ShareChanges> ChangesBetween(const Profile& before,
                                            const Profile& after, bool inlined,
                                            int threads);

// Sets the lines of `changes` to those of `function`, in all its copies.
absl::Status AddLineChanges(const Profile& before, const Profile& after,
                            NameRef function, int threads,
                            ShareChanges& changes);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_SAMPLES_CHANGES_H_
