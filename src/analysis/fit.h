// What each kind of profile supplies to MeasureFit().
#ifndef SLIMPROF_ANALYSIS_FIT_H_
#define SLIMPROF_ANALYSIS_FIT_H_

#include <optional>
#include <string>
#include <vector>

#include "analysis/binary/binary_reader.h"
#include "analysis/kinds.h"
#include "analysis/remapping.h"
#include "analysis/search/name_search.h"
#include "slimprof/fit.h"

namespace slimprof::internal::analysis {

// A Fit with exact sums, before its misses are explained.
struct FitCounts {
  struct Miss {
    OwnedName name;
    WideSum count;
    Fit::Reason reason;
    std::string found_as = {};
  };

  WideSum all = 0;
  WideSum found = 0;
  WideSum match = 0;
  WideSum unchecked = 0;
  // In functions that were found by leaving out the program's ".__uniq.".
  WideSum found_by_stem = 0;
  // Whether GUIDs of the profile may stand for names with that suffix.
  bool hides_unique_suffixes = false;
  std::vector<Miss> misses = {};
  Remapping remapping = {};
  Fit fit = {};  // Has the evidence, the note, and causes special to the kind.
};

// `binary` has been read whole. A sample matches if its function does, and each
// that this is inlined into. The outermost that does not is the miss.
absl::StatusOr<FitCounts> CountFit(const Profile& profile, BinaryReader& binary,
                                   int threads);
// Only an instrumented program has hashes to compare. In any other, a function
// that was inlined is found by the debug information.
absl::StatusOr<FitCounts> CountFit(InstrRecords records, BinaryReader& binary,
                                   int threads);

// For each of `functions`, the first line that CountFit() would call moved, or
// 0 if the checksum of its probes differs. It reads the whole program only to
// confirm that lines have moved.
using MovedOffsets = std::vector<std::optional<uint32_t>>;
absl::StatusOr<MovedOffsets> FindMovedOffsets(
    const Profile& profile, BinaryReader& binary,
    const std::vector<std::string>& functions, int threads);

// Covers inlinees, call targets and the symbol list too. `binary` has been read
// whole.
absl::StatusOr<Remapping> FindRemapping(const Profile& profile,
                                        const BinaryReader& binary,
                                        int threads);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_FIT_H_
