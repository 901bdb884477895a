// Reports on a profile of either kind: which functions are hot, why one is, and
// what has changed. Link slimprof::analysis. docs/reports.md explains the
// terms.
//
// A count is of samples, or is a sum of instrumentation counters. Counts stop
// at 2^64-1. Shares are from 0 to 1, and come from the exact sums.
#ifndef SLIMPROF_REPORT_H_
#define SLIMPROF_REPORT_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/inspect.h"
#include "slimprof/instr.h"
#include "slimprof/profile.h"

namespace slimprof {

namespace internal::analysis {
class BinaryReader;
}  // namespace internal::analysis

// Refers to a profile of either kind, which must outlive the reports on it.
class AnyProfile {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a parameter type.
  AnyProfile(const Profile& profile) : samples_(&profile) {}
  // With `context_sensitive`, the records of context-sensitive PGO's second
  // round, and without it the others. A front-end profile has no rounds.
  AnyProfile(const InstrProfile& profile, bool context_sensitive = false)
      : instr_(&profile), context_sensitive_(context_sensitive) {}
  // NOLINTEND(google-explicit-constructor)

  // One of these two is null.
  const Profile* samples() const { return samples_; }
  const InstrProfile* instr() const { return instr_; }
  bool context_sensitive() const { return context_sensitive_; }

 private:
  const Profile* samples_ = nullptr;
  const InstrProfile* instr_ = nullptr;
  bool context_sensitive_ = false;
};

// A linked ELF program, which supplies files, lines and the text of MD5 names.
// It is read as far as the reports need. Copies share one reader, which is for
// one thread at a time.
class Binary {
 public:
  // No program.
  Binary() = default;
  // Without `debug_file`, separate debug information is looked for in the usual
  // places. Fails in a build without slimprof::generate.
  static absl::StatusOr<Binary> Open(const std::string& path,
                                     const std::string& debug_file = "");

  // For the library's own use. Null if there is no program.
  internal::analysis::BinaryReader* reader() const { return reader_.get(); }

 private:
  std::shared_ptr<internal::analysis::BinaryReader> reader_;
};

// The first rows of a list. A list may have millions, so each row is made when
// it is asked for: at(i), for i below `size`. It may read the profile.
template <typename Row>
struct Rows {
  size_t size = 0;
  size_t size_before_limit = 0;
  std::function<Row(size_t)> at = {};
};

enum class OffsetUnit : uint8_t { kLine, kProbe, kCounter };

// A position within a function, as a profile has it.
struct Offset {
  uint32_t value = 0;
  // Whether it stands for code to which the compiler gave line 0. Without the
  // program, that is taken to be the offset farthest above the function.
  bool no_line = false;
};

// A position within a function, and in the source if the program tells that.
struct Place {
  Offset offset = {};
  std::string file = {};
  uint32_t line = 0;  // 0 if it is not known.
  // Whether `line` is unknown because the code was edited after profiling.
  bool moved = false;
};

// As in slimprof/inspect.h. The count of an instrumented function is the sum of
// its counters, and its stack has one frame.
absl::StatusOr<Ranking> RankFunctions(AnyProfile profile,
                                      const RankOptions& options = {});
absl::Status ForEachStack(AnyProfile profile,
                          absl::FunctionRef<std::string(const Name&)> label,
                          StackVisitor visit, const StackFilter& filter = {});

enum class Heat : uint8_t { kUnknown, kCold, kWarm, kHot };

// All that a profile says of one function.
struct FunctionReport {
  // Where it stands in one ranking.
  struct Rank {
    uint64_t count = 0;
    uint64_t whole = 0;  // What `share` is a share of.
    double share = 0;
    size_t rank =
        0;  // From 1, and the same for equal counts. 0 if `count` is 0.
    size_t ranked = 0;  // The number of functions whose count is not 0.
  };
  // How clang will treat its own code, as opposed to its inlined copies.
  struct Verdict {
    Heat heat = Heat::kUnknown;
    std::string reason = {};  // For people.
    std::optional<uint64_t> hot_threshold = {};
    std::optional<uint64_t> cold_threshold = {};
    std::optional<bool> in_symbol_list = {};  // None if there is no list.
    std::optional<uint64_t> head_count = {};
    size_t inlined_copies = 0;
    size_t hot_inlined_copies = 0;  // Those that will be inlined again.
  };
  // A function at the other end of some calls.
  struct Call {
    std::string name;
    uint64_t count = 0;
    double share = 0;                 // Of the whole list.
    std::optional<Place> place = {};  // Of the hottest call, in the caller.
  };
  // A line, a probe or a counter.
  struct Line {
    Place place;
    uint64_t own = 0;
    uint64_t inlined = 0;
    double share = 0;                        // Of the function.
    std::optional<std::string> callee = {};  // The hottest.
    std::optional<std::string> source = {};
  };

  std::string name = {};
  Place start = {};
  OffsetUnit unit = OffsetUnit::kLine;
  // The four rankings of RankOptions. They are equal for instrumentation.
  Rank total = {};
  Rank total_with_inlined = {};
  Rank own = {};
  Rank own_with_inlined = {};
  Verdict verdict = {};
  // Each list is hottest first. Instrumentation records only indirect calls.
  Rows<Call> callers = {};
  Rows<Call> inliners = {};
  Rows<Call> contexts = {};  // By their last caller.
  Rows<Call> callees = {};
  Rows<Call> inlinees = {};
  Rows<Line> lines = {};  // Those that have a count.
  // An instrumentation profile may have several versions of the function's
  // code, with different hashes. The verdict and lines are of the hottest.
  size_t versions = 0;
  // For people: why places or source are missing, or may mislead.
  std::vector<std::string> notes = {};
};

struct ExplainOptions {
  size_t limit = std::numeric_limits<size_t>::max();  // Of each list.
  ThresholdOptions thresholds = {};
  // With a program, the function's source file is read too.
  Binary binary = {};
  int threads = 1;
};

// A function that the profile lacks has a report too, since it may be cold.
absl::StatusOr<FunctionReport> ExplainFunction(
    AnyProfile profile, NameRef function, const ExplainOptions& options = {});

// A count in two profiles, and its share of each.
struct Change {
  uint64_t old_count = 0;
  uint64_t new_count = 0;
  double old_share = 0;
  double new_share = 0;
};

// Each list is by the size of the change in share, largest first.
struct Changes {
  struct Function {
    std::string name;  // Or the context, without brackets.
    Change change;
  };
  struct Line {
    Offset offset;
    Change change;
  };

  double similarity = 0;
  uint64_t old_functions = 0;
  uint64_t new_functions = 0;
  uint64_t old_total = 0;
  uint64_t new_total = 0;
  std::vector<Function> hotter = {};
  std::vector<Function> colder = {};
  std::vector<Function> appeared = {};
  std::vector<Function> vanished = {};
  // Sample profiles only: functions that one side has just as inlined copies.
  std::vector<Function> now_inlined = {};
  std::vector<Function> no_longer_inlined = {};
  // Instrumentation only: functions whose hash has changed.
  std::vector<Function> code_changed = {};
  // Set if one function was asked for, and its lines or counters can be paired.
  std::optional<Rows<Line>> lines = {};
  OffsetUnit unit = OffsetUnit::kLine;
};

struct ChangeOptions {
  // Compares each function's own lines, in all contexts and inlined copies, and
  // not its top-level entry with its inlinees. It is implied if one of
  // `functions` is only ever inlined.
  bool own_lines = false;
  // If not empty, only these functions are listed.
  std::vector<NameRef> functions = {};
  size_t line_limit = std::numeric_limits<size_t>::max();
  int threads = 1;
};

// Fails for a sample profile and an instrumentation profile, and for two sample
// profiles of which only one has contexts, or only one has probes.
absl::StatusOr<Changes> FindChanges(AnyProfile before, AnyProfile after,
                                    const ChangeOptions& options = {});

}  // namespace slimprof

#endif  // SLIMPROF_REPORT_H_
