// The rules of merging that hold for every kind of profile: who wins a
// conflict, when a merge fails, and when its result may replace an input.
#ifndef SLIMPROF_FILE_MERGE_RULES_H_
#define SLIMPROF_FILE_MERGE_RULES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "slimprof/common.h"

namespace slimprof::internal {

// A conflict is between versions of a function whose counts cannot be added up.
// Of the inputs in which the function has counts, those of the lowest
// WeightedFile::rank decide: the version with the most samples in them wins.
//
// This tells of conflicts in one line for each function, however many inputs
// have lost, and of only so many functions.
class ConflictLog {
 public:
  struct Conflict {
    std::string function;    // These three are printable.
    std::string loser;       // An input.
    std::string winner;      // Likewise.
    std::string_view words;  // LLVM's, which scripts look for.
    uint64_t left_out = 0;
  };

  // `lost` says what a Conflict's `left_out` counts.
  explicit ConflictLog(std::string_view lost) : lost_(lost) {}

  void Add(Conflict conflict);
  // Each line is a loss.
  absl::Status Report(const WarningHandler& warn) const;

 private:
  std::string_view lost_;
  std::vector<Conflict> lines_;  // The first, with what all have left out.
  HashMap<std::string, size_t> places_;  // Also past the last line.
};

// Whether a merge fails in which `failed` inputs could not be read and `read`
// could. A file of no bytes is neither.
constexpr bool MergeFails(FailureMode mode, size_t failed, size_t read) {
  return failed != 0 && (mode == FailureMode::kAny || read == 0);
}

// What writing a result over one of its inputs would do to that input.
class Replacement {
 public:
  virtual ~Replacement() = default;

  // Refuses if that would lose something of the input which nobody asked to
  // lose. It may be the only copy.
  absl::Status Check(const std::string& path);

 private:
  // Reads all of the input. `warn` hears of whatever is left unread.
  virtual absl::Status Read(const std::string& path,
                            const WarningHandler& warn) = 0;
  // These two follow a Read() that has succeeded.
  virtual bool LeavesNoFunction() const = 0;
  // Such as "text cannot hold the symbol list". Empty if nothing is lost.
  virtual absl::StatusOr<std::string> FindLoss() const = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_MERGE_RULES_H_
