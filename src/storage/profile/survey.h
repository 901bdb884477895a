// A survey is what a writer must know of all the functions before it writes the
// first: the names in use, the summary, and whatever a format may be unable to
// hold. An operation that makes trees anyway takes it while it packs them.
#ifndef SLIMPROF_STORAGE_PROFILE_SURVEY_H_
#define SLIMPROF_STORAGE_PROFILE_SURVEY_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/counts.h"
#include "storage/profile/scan.h"
#include "storage/profile/summary_builder.h"

namespace slimprof::internal {

// The places where a name can stand, as bits.
enum NameRole : uint8_t {
  kFunctionRole = 1,
  kFrameRole = 2,
  kLastFrameRole = 4,
  kInlineeRole = 8,
  kTargetRole = 16,
  kVtableRole = 32,
};

// Bits of Findings::features.
enum Feature : uint8_t {
  kVtableCounts = 1,
  kAttributes = 2,
  kChecksums = 4,
  kInlineeMetadata = 8,  // Attributes or a checksum below the top level.
  kStoredTotals = 16,    // A total that is not the sum of its counts.
};

struct Findings {
  unsigned features = 0;
  uint32_t discriminator_bits = 0;  // Of all of them, or-ed together.
  uint64_t largest_count = 0;       // On a line or of a call target.
  WideSum samples = 0;              // On all lines.
  // The first function with a line above kMaxLineOffset, if below SIZE_MAX.
  size_t line_out_of_range = SIZE_MAX;
};

struct Survey : Findings {
  std::vector<uint8_t> roles;  // NameRole bits, by name id.
  // Both vectors are indexed by function number.
  std::vector<uint32_t>
      entries;  // FunctionTree::EntryCount(), to size batches.
  std::vector<uint8_t> has_inlinees;
  // Set if it was asked for. It takes each context for a function of its own.
  std::optional<Summary> summary;
  std::vector<std::string> summary_warnings;

  uint64_t HeapBytes() const;
};

// The collector that takes a survey. Its copies fill the same lists.
class Surveyor {
 public:
  Surveyor(const Tables& tables, size_t functions, bool with_summary);

  void Add(size_t function, const FunctionTree& tree);
  void Add(const Surveyor& other);
  // `source` has the functions that were added, and gives their contexts.
  std::shared_ptr<Survey> Finish(const FunctionSource& source);

 private:
  void Mark(NameId name, NameRole role);
  void AddLocations(size_t function, LineLocation bits);

  std::shared_ptr<Survey> survey_;
  NameRole root_role_;
  Findings found_;
  std::optional<SummaryBuilder> counts_;
};

// The survey that was taken while `source` was packed, or null.
std::shared_ptr<const Survey> KnownSurvey(const FunctionSource& source);
// The known survey, or else a new one.
absl::StatusOr<std::shared_ptr<const Survey>> SurveyOf(
    const FunctionSource& source, const ScanOptions& options,
    bool with_summary = false);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_SURVEY_H_
