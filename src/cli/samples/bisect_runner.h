#ifndef SLIMPROF_CLI_SAMPLES_BISECT_RUNNER_H_
#define SLIMPROF_CLI_SAMPLES_BISECT_RUNNER_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "slimprof/bisect.h"

namespace slimprof::cli {

// The existing files that `command` names: its program, and any arguments.
Words FilesOfJudge(const Words& command);

// Runs `command` without a shell, with `candidate` in place of each "{}" or
// else as a last argument, and in $SLIMPROF_CANDIDATE. Its standard output goes
// to standard error. Exit status 0 is good, 125 a skip, and any higher an
// error. SIGINT, SIGTERM and SIGHUP are passed on to the command, and end in an
// error.
absl::StatusOr<Verdict> RunJudge(Words command, const std::string& candidate);

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_BISECT_RUNNER_H_
