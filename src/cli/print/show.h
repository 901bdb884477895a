// What `show` prints: the functions, and figures on the profile as a whole.

#ifndef SLIMPROF_CLI_PRINT_SHOW_H_
#define SLIMPROF_CLI_PRINT_SHOW_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/counts.h"
#include "cli/framework/printer.h"
#include "slimprof/format.h"
#include "slimprof/summary.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal::cli {

// Prints all of `source`, hottest first, as text or as a JSON array. Damage is
// found before the first byte.
absl::Status PrintFunctions(Printer& out, const FunctionSource& source,
                            bool json, int threads);

void PrintSections(Printer& out, const FileInfo& file);

// The functions with a count of at least `threshold`.
class HotList {
 public:
  // Reads all of `source`. `max_rows` is 0 for no limit.
  static absl::StatusOr<HotList> Of(const FunctionSource& source,
                                    uint64_t threshold, size_t max_rows,
                                    int threads);

  // Of all the functions' totals. It saturates.
  uint64_t total() const { return Saturate(total_); }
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
  WideSum total_ = 0;
  WideSum hot_total_ = 0;
  std::vector<Row> rows_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_SHOW_H_
