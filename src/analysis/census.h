// What a profile's file holds, and whether it is sound. slimprof/inspect.h has
// most of that for sample profiles.
#ifndef SLIMPROF_ANALYSIS_CENSUS_H_
#define SLIMPROF_ANALYSIS_CENSUS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "instr/ops/merge.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::analysis {

// Whether names of `profile`, which was read from `format`, have ".__uniq.".
bool HasUniqueSuffixes(const Profile& profile, Format format);

struct InstrCensus {
  uint64_t covered_functions = 0;  // Those with a counter that is not 0.
  uint64_t context_sensitive_functions = 0;
  uint64_t zero_counters = 0;
  uint64_t total = 0;    // Saturates.
  Summary summary = {};  // Of the records that are not context-sensitive.
};

InstrCensus TakeInstrCensus(const instr::InstrFile& file);

struct Soundness {
  enum State : uint8_t {
    kOk,
    kEmpty,
    kCut,
    kDamaged,
    kUnsupported,
    kUnreadable,
    kSmall,  // Sound, but below a limit that the caller has.
  };

  std::string path;
  State state = kOk;
  absl::Status status = {};
  std::vector<Suspicion> suspicions = {};
  uint64_t functions = 0;
  uint64_t total = 0;  // Saturates.
};

// Reads each instrumentation profile by itself, as `settings` say. A message in
// the result begins with its file's path.
absl::StatusOr<std::vector<Soundness>> CheckInstrFiles(
    std::span<const std::string> paths, const instr::MergeSettings& settings);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_CENSUS_H_
