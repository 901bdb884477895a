// The files in which a command gets the candidates of a search.
#ifndef SLIMPROF_BISECT_CANDIDATES_H_
#define SLIMPROF_BISECT_CANDIDATES_H_

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace slimprof::internal {

// Whether `path` leads to one of `others`, or will once it exists.
bool IsAmong(const std::string& path, const std::vector<std::string>& others);

// Puts candidates beside a state file, and never in place of another file.
class CandidateFiles {
 public:
  // `taken` has every path that the search reads or writes otherwise.
  CandidateFiles(const std::string& state_path,
                 const std::vector<std::string>& inputs,
                 std::vector<std::string> taken);

  // Refuses a path that is in use. Only a search that is `resumed` may find a
  // candidate there, which a run that was killed has left.
  absl::Status CheckPath(bool resumed) const;
  // Returns the absolute path of a file that is the caller's to remove.
  absl::StatusOr<std::string> Write(std::string_view bytes) const;

 private:
  std::string stem_;
  std::vector<std::string> taken_;
  mode_t permissions_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_BISECT_CANDIDATES_H_
