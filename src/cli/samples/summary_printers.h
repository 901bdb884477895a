// What `show` prints of a profile as a whole.

#ifndef SLIMPROF_CLI_SAMPLES_SUMMARY_PRINTERS_H_
#define SLIMPROF_CLI_SAMPLES_SUMMARY_PRINTERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "base/wide_sum.h"
#include "cli/framework/printer.h"
#include "slimprof/format.h"
#include "slimprof/function_samples.h"
#include "slimprof/summary.h"

namespace slimprof::cli {

void PrintSummary(Printer& out, const Summary& summary);
void PrintSections(Printer& out, const FileInfo& file);

// The functions with a count of at least `threshold`.
class HotList {
 public:
  // `max_rows` is 0 for all.
  HotList(uint64_t threshold, size_t max_rows)
      : threshold_(threshold), max_rows_(max_rows) {}

  // Takes every function, hottest first.
  void Add(FunctionSamples function);
  void Print(Printer& out) const;

 private:
  struct Row {
    std::string name;
    uint64_t total;
    uint64_t max_count;
    uint64_t entry;
  };

  uint64_t threshold_;
  size_t max_rows_;
  uint64_t functions_ = 0;
  uint64_t hot_functions_ = 0;
  internal::WideSum total_ = 0;
  internal::WideSum hot_total_ = 0;
  std::vector<Row> rows_;
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_SUMMARY_PRINTERS_H_
