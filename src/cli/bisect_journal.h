#ifndef SLIMPROF_CLI_BISECT_JOURNAL_H_
#define SLIMPROF_CLI_BISECT_JOURNAL_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/bisect.h"

namespace slimprof::cli {

// The verdicts of a search so far, in a text file that is replaced whole after
// each: a line that identifies the search, then "good", "bad" or "skip" lines.
class BisectJournal {
 public:
  // Refuses a file that belongs to anything but `search`.
  static absl::StatusOr<BisectJournal> Open(const std::string& path,
                                            const std::string& search);

  size_t size() const { return verdicts_.size(); }
  Verdict operator[](size_t step) const { return verdicts_[step]; }
  absl::Status Append(Verdict verdict);
  void Remove() const;

  static const char* Word(Verdict verdict);

 private:
  std::string path_;
  std::string header_;
  std::vector<Verdict> verdicts_;
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_BISECT_JOURNAL_H_
