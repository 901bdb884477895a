// Finds the functions whose samples turn a good profile into a bad one.

#ifndef SLIMPROF_BISECT_H_
#define SLIMPROF_BISECT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "slimprof/profile.h"

namespace slimprof {

enum class Verdict : uint8_t { kGood, kBad, kSkip };

// Functions that cause the failure when all of them come from the bad profile.
struct Culprits {
  // In key order. A name that gcov 3 has in several source files is given as
  // "NAME (FILE)".
  std::vector<std::string> functions;
  // If false, skipped candidates left some here that may be innocent.
  bool minimal = true;
};

struct Bisection {
  size_t differing_functions = 0;
  // Each is enough alone. With all of them as in the good profile, the bad
  // profile passes, unless `complete` is false because that test was skipped.
  std::vector<Culprits> causes;
  bool complete = true;
};

// How far a search has come. To resume, keep the first two fields.
struct BisectProgress {
  // In the order of their candidates, without those of confirming runs. They
  // are cleared when the search starts over.
  std::vector<Verdict> verdicts = {};
  // How many confirming runs have held. With 0, a resumed search repeats them.
  size_t confirmations = 0;

  // The rest is set when Bisect() returns.
  Bisection confirmed = {};
  // Of the next cause, the functions that have been found, and those among
  // which one more is being sought. Both are in key order.
  std::vector<std::string> found = {};
  std::vector<std::string> suspects = {};
};

// Judges the good profile with `from_bad` of its functions replaced, added or
// removed as in the bad one. An error ends the search.
using Judge = absl::FunctionRef<absl::StatusOr<Verdict>(
    const Profile& candidate, size_t from_bad)>;

// The same verdicts lead to the same candidates, so a caller resumes a search
// by repeating its verdicts. Candidates have the good profile's flags and
// symbols, or the bad profile's kind if the good one has no functions.
//
// Each cause is confirmed by asking `judge` again. If the answers contradict
// earlier ones, the search starts over once, and then fails.
//
// With `progress`, the search goes on from there. `judge` may read it, to save
// the verdicts so far.
absl::StatusOr<Bisection> Bisect(const Profile& good, const Profile& bad,
                                 Judge judge,
                                 BisectProgress* progress = nullptr);

}  // namespace slimprof

#endif  // SLIMPROF_BISECT_H_
