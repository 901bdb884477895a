// What `peek` prints, for any kind of profile.
#ifndef SLIMPROF_ANALYSIS_EXPLAIN_H_
#define SLIMPROF_ANALYSIS_EXPLAIN_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/framework/console.h"
#include "cli/framework/flags.h"
#include "cli/framework/printer.h"
#include "cli/framework/summary_report.h"
#include "cli/shared/report_command.h"
#include "cli/print/name_column.h"
#include "analysis/name_search.h"
#include "cli/reports/offset.h"
#include "cli/print/ranking.h"
#include "analysis/rows.h"

namespace slimprof::internal::cli {

struct FunctionFacts {
  struct Figure {
    const char* key;
    const char* title;
    WideSum count = 0;
    double share = 0;
    size_t rank = 0;  // 0 if it is not among the `ranked`.
    size_t ranked = 0;
  };

  // What a compiler will make of it.
  struct Verdict {
    // Judges by `count`, which is `what`.
    void Weigh(const char* what, uint64_t count);

    const char* heat = "unknown";
    std::string reason = {};
    std::optional<uint64_t> hot_threshold = {};
    std::optional<uint64_t> cold_threshold = {};
    std::optional<bool> in_symbol_list = {};  // None if there is no list.
    std::optional<uint64_t> entries = {};
    size_t copies = 0;
    size_t hot_copies = 0;
  };

  struct Relative {
    FoundName name;
    WideSum count;
    // Of the hottest place where the two meet, in the one that calls.
    std::optional<Offset> offset = {};
    // A top-level function that has it, which spares a search of the program.
    std::optional<FoundName> host = {};
  };
  struct Relation {
    const char* key;
    const char* title;
    const char* unit;
    bool they_call;
    std::vector<Relative> functions = {};
  };

  struct Line {
    Offset offset;
    WideSum own = 0;
    WideSum inlined = 0;
    std::optional<FoundName> callee = {};  // The hottest.
  };
  // For each of some functions, the first offset that no longer means in the
  // program what it does in the profile, if there is one.
  using StaleOffsets = std::vector<std::optional<uint32_t>>;

  std::vector<Figure> figures = {};
  Verdict verdict = {};
  std::vector<Relation> relations = {};
  OffsetUnit unit = OffsetUnit::kLine;
  Rows<Line> lines = {};  // Those without samples are not shown.
  // May be null, for offsets that are never placed in the source.
  std::function<absl::StatusOr<StaleOffsets>(Binary&, const Words& functions)>
      find_stale = {};
};

class FunctionReport {
 public:
  void Define(Flags& flags);
  // `operands` are the profile and the name.
  absl::Status Prepare(const Words& operands, bool to_terminal);
  const BinaryFlags& binary() const { return binary_; }
  const ThresholdFlags& threshold_flags() const { return thresholds_; }
  FunctionFacts::Verdict ThresholdsOf(const Summary& summary) const;

  // The report on no match, which fails; on several; and on one.
  absl::Status PrintAbsence(Printer& out, Console& console,
                            const Words& operands,
                            const NameSources& sources) const;
  absl::Status PrintMatches(Printer& out, Console& console,
                            std::vector<RankedName> matches) const;
  absl::Status Print(Printer& out, Console& console, const FoundName& name,
                     FunctionFacts facts) const;

 private:
  size_t rows_ = 10;  // Of each list; 0 for all.
  bool json_ = false;
  NameColumn names_;
  BinaryFlags binary_;
  ThresholdFlags thresholds_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_EXPLAIN_H_
