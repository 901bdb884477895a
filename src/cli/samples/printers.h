// What `show` prints of a profile as a whole.

#ifndef SLIMPROF_CLI_SAMPLES_PRINTERS_H_
#define SLIMPROF_CLI_SAMPLES_PRINTERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "base/wide_sum.h"
#include "cli/framework/printer.h"
#include "slimprof/format.h"
#include "slimprof/summary.h"
#include "storage/profile/function_source.h"

namespace slimprof::cli {

void PrintSummary(Printer& out, const Summary& summary);
void PrintSections(Printer& out, const FileInfo& file);

// The functions with a count of at least `threshold`.
class HotList {
 public:
  // Reads all of `source`. `max_rows` is 0 for no limit.
  static absl::StatusOr<HotList> Of(const internal::FunctionSource& source,
                                    uint64_t threshold, size_t max_rows,
                                    int threads);

  // Of all the functions' totals. It saturates.
  uint64_t total() const { return internal::Saturate(total_); }
  void Print(Printer& out) const;

 private:
  struct Row {
    std::string name;
    uint64_t total;
    uint64_t max_count;
    uint64_t entry;
  };

  uint64_t threshold_ = 0;
  uint64_t functions_ = 0;
  uint64_t hot_functions_ = 0;
  internal::WideSum total_ = 0;
  internal::WideSum hot_total_ = 0;
  std::vector<Row> rows_;
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_PRINTERS_H_
