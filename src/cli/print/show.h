// What `show` prints, in the words of llvm-profdata.
#ifndef SLIMPROF_CLI_PRINT_SHOW_H_
#define SLIMPROF_CLI_PRINT_SHOW_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "analysis/hot_list.h"
#include "analysis/search/function_filter.h"
#include "cli/framework/printer.h"
#include "instr/formats/read.h"
#include "slimprof/format.h"
#include "slimprof/summary.h"

namespace slimprof::internal::cli {

// The flags of `show` that its printers need.
struct ShowOptions {
  std::string function;
  FunctionLists lists;
  std::optional<bool> all_functions;
  bool detailed_summary = false;
  std::vector<uint32_t> cutoffs;  // Of that summary, if not the usual ones.
  bool hot_list = false;
  uint32_t top = 0;
  ThresholdOptions thresholds;

  // The rest is for instrumentation profiles.
  bool counts = false;
  std::array<bool, instr::kValueKinds> values = {};
  bool text = false;
  bool cs = false;
  bool covered = false;
  uint64_t value_cutoff = 0;
  bool list_below_cutoff = false;
  bool binary_ids = false;
  bool version = false;
  bool traces = false;
};

// Whatever can fail or warn comes before the first byte.
absl::Status PrintInstrFile(Printer& out, const instr::UnmergedFile& file,
                            const ShowOptions& options,
                            const WarningHandler& warn);

// Prints all of `source`, hottest first, as text or as a JSON array. Damage is
// found before the first byte.
absl::Status PrintFunctions(Printer& out, const FunctionSource& source,
                            bool json, int threads);

void PrintSections(Printer& out, const FileInfo& file);
void PrintHotList(Printer& out, const HotList& list);
void PrintSummaryTotals(Printer& out, const Summary& summary,
                        uint64_t max_internal_count);
void PrintSummaryRows(Printer& out, const Summary& summary);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_SHOW_H_
