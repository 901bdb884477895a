// The rules of merging that hold for every kind of profile: who wins a
// conflict, and when the result may replace an input.
#ifndef SLIMPROF_FILE_MERGE_RULES_H_
#define SLIMPROF_FILE_MERGE_RULES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "slimprof/common.h"

namespace slimprof::internal {

// A conflict is between versions of a function whose counts cannot be added up.
// Of the inputs in which the function has counts, those of the lowest
// WeightedFile::rank decide: the version with the most samples in them wins.
//
// The log has one line for each function, however many inputs have lost, and
// only counts the functions past a limit.
class ConflictLog {
 public:
  struct Conflict {
    // The function and the two inputs, escaped for a message.
    std::string function;
    std::string loser;
    std::string winner;
    std::string_view words;  // LLVM's message, which scripts look for.
    uint64_t left_out = 0;
  };

  // `lost` says what a Conflict's `left_out` counts.
  explicit ConflictLog(std::string_view lost) : lost_(lost) {}

  void Add(Conflict conflict);
  // Each line is a loss.
  absl::Status Report(const WarningHandler& warn) const;

 private:
  std::string_view lost_;
  // Each function's first conflict, with the sum of what all have left out.
  std::vector<Conflict> lines_;
  // Each function's index in `lines_`, which may be past its end.
  HashMap<std::string, size_t> places_;
};

// Refuses to write a result over its input `path`, which may be the only copy,
// if that would lose something of it which nobody asked to lose.
//
// `read` reads all of the input, and warns of whatever it leaves unread. The
// other two are called only if that has succeeded. `find_loss` returns a cause,
// such as "text cannot hold the symbol list", or "" if nothing is lost.
absl::Status CheckReplacement(
    const std::string& path,
    absl::FunctionRef<absl::Status(const WarningHandler& warn)> read,
    absl::FunctionRef<bool()> leaves_no_function,
    absl::FunctionRef<absl::StatusOr<std::string>()> find_loss);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_MERGE_RULES_H_
