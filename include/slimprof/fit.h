// How well a profile of either kind fits a program as it is built today, and
// why not. Link slimprof::analysis. docs/check.md has the rules.
#ifndef SLIMPROF_FIT_H_
#define SLIMPROF_FIT_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/report.h"

namespace slimprof {

struct Fit {
  // What tells whether a function has changed.
  enum class Evidence : uint8_t { kLines, kChecksums, kHashes };
  enum class Reason : uint8_t {
    kMissing,
    kSuffix,
    kMangling,
    kPath,
    kChecksum,
    kLines,
  };
  // The outermost function at fault for some counts that do not match.
  struct Miss {
    std::string name;
    uint64_t count = 0;
    double share = 0;
    Reason reason = Reason::kMissing;
    std::string found_as = {};  // The program's name for it, if that differs.
  };
  // What many misses have in common.
  struct Cause {
    Suspicion suspicion;
    std::string remedy = {};  // A change of the build, if one is known.
    bool renaming_helps = false;
  };

  // Shares of all counts. Each of the three is a part of the one before.
  double found = 0;      // In functions that the program has.
  double match = 0;      // Where nothing is known to have changed.
  double unchecked = 0;  // Where only the name could be compared.
  Evidence evidence = Evidence::kLines;
  std::vector<Miss> misses = {};  // Hottest first.
  std::vector<Cause> causes = {};

  // The program's new names, by the profile's old ones.
  std::map<std::string, std::string, std::less<>> renames = {};
  // Old names that are left out, since they have several candidates.
  std::vector<std::string> undecided = {};
  // For people: why other names could not be paired. May be empty.
  std::string renames_note = {};
};

// Reads all of `binary`. Every record of an instrumentation profile counts,
// whichever round `profile` refers to.
absl::StatusOr<Fit> MeasureFit(AnyProfile profile, const Binary& binary,
                               int threads = 1);

}  // namespace slimprof

#endif  // SLIMPROF_FIT_H_
