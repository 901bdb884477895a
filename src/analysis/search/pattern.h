#ifndef SLIMPROF_ANALYSIS_SEARCH_PATTERN_H_
#define SLIMPROF_ANALYSIS_SEARCH_PATTERN_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "analysis/search/regex.h"
#include "slimprof/name.h"
#include "slimprof/profile.h"

namespace slimprof::internal {

// Selects keys: names, or contexts without brackets, with GUIDs in decimal.
// Text that spells a whole name or whole frames also finds their GUIDs.
// Const methods may run concurrently.
class Pattern {
 public:
  // The keys that match a Regex.
  static absl::StatusOr<Pattern> Compile(const std::string& text);
  // The keys that hold `text`.
  static Pattern Containing(const std::string& text) {
    return {text, Regex(text, /*anchored=*/false)};
  }
  // The key `text`.
  static Pattern Exactly(const std::string& text) {
    return {text, Regex(text, /*anchored=*/true)};
  }

  // Fails if `profile` has names that are only GUIDs, and this is not a whole
  // name or context. Matches() is right only for a profile that passes.
  absl::Status CheckCanMatch(const Profile& profile) const;

  bool Matches(const std::string& key) const;

 private:
  struct Frame {
    std::string name;
    Guid guid;
    std::string location;  // Such as ":3.1", or empty.
  };
  using Frames = std::vector<Frame>;

  Pattern(std::string text, Regex regex);

  std::string text_;
  Regex regex_;
  // Its literal as one name and as a context, since a name may hold a colon.
  std::vector<Frames> contexts_;
};

// The last frame of a key, if it has several. Else empty.
std::string_view FunctionOfContext(std::string_view key);

// Whether `profile` has a name that is only a GUID.
bool HasGuidNames(const Profile& profile);

}  // namespace slimprof::internal

#endif  // SLIMPROF_ANALYSIS_SEARCH_PATTERN_H_
