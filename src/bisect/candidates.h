// One step of `bisect`: a candidate is written, and the command judges it.
#ifndef SLIMPROF_BISECT_CANDIDATES_H_
#define SLIMPROF_BISECT_CANDIDATES_H_

#include <sys/types.h>

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "slimprof/bisect.h"

namespace slimprof::internal::cli {

// Whether `path` leads to one of `others`, or will once it exists.
bool IsAmong(const std::string& path, const Words& others);

// Puts candidates beside a state file, and never in place of another file.
class CandidateFiles {
 public:
  // `taken` has every path that the search reads or writes otherwise.
  CandidateFiles(const std::string& state_path, const Words& inputs,
                 Words taken);

  // Refuses a path that is in use. Only a search that is `resumed` may find a
  // candidate there, which a run that was killed has left.
  absl::Status CheckPath(bool resumed) const;
  // Returns the absolute path of a file that is the caller's to remove.
  absl::StatusOr<std::string> Write(std::string_view bytes) const;

 private:
  std::string stem_;
  Words taken_;
  mode_t permissions_;
};

// The existing files that `command` names: its program, and any arguments.
Words FilesOfJudge(const Words& command);

// Runs `command` without a shell, with `candidate` in place of each "{}" or
// else as a last argument, and in $SLIMPROF_CANDIDATE. Its standard output goes
// to standard error. Exit status 0 is good, 125 a skip, and any higher an
// error. SIGINT, SIGTERM and SIGHUP are passed on to the command, and end in an
// error.
absl::StatusOr<Verdict> RunJudge(Words command, const std::string& candidate);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_BISECT_CANDIDATES_H_
