// Loads the functions that one compile needs.
//
//   Profile file = *ReadProfile(path, LazyBackend());
//   Profile mine = *SelectFunctions(file, {.functions = names},
//   ArenaBackend());
#ifndef SLIMPROF_SELECT_H_
#define SLIMPROF_SELECT_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/backend.h"
#include "slimprof/profile.h"

namespace slimprof {

// LLVM's "sample-profile-suffix-elision-policy".
enum class SuffixPolicy : uint8_t {
  kNone,      // The name as it is.
  kAll,       // Up to the first dot.
  kSelected,  // Without ".llvm.N", ".part.N" and, if the profile has no such
              // names, ".__uniq.N".
};

// The prefix of `name` under which a profile with `flags` holds the function.
std::string_view CanonicalName(std::string_view name, SuffixPolicy policy,
                               const ProfileFlags& flags);

struct Selection {
  // Matched by text or GUID, after `policy` has been applied to them.
  absl::Span<const std::string> functions = {};
  SuffixPolicy policy = SuffixPolicy::kNone;
  // If set, is asked about the profile's other function names, and says whether
  // one is equivalent to a wanted name. Never asked about GUID-only names.
  std::function<bool(std::string_view profile_name)> is_equivalent = {};
};

// Copies the selected functions, with their inlinees, into `backend`. From a
// context-sensitive profile it takes every context that ends in a selected
// function, and every context that extends one of those. Flags, summary and
// symbol list are those of all of `from`, but for one thing: a name that
// only the other functions mention leaves the list, since it did run. If no
// name is left, the list holds "<none>".
absl::StatusOr<Profile> SelectFunctions(const Profile& from,
                                        const Selection& selection,
                                        Backend backend);

// Adds the selected functions that `into` lacks. An immutable backend is built
// anew, which ends the life of all handles into it.
absl::Status SelectMoreFunctions(const Profile& from,
                                 const Selection& selection, Profile& into);

}  // namespace slimprof

#endif  // SLIMPROF_SELECT_H_
