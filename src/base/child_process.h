#ifndef SLIMPROF_BASE_CHILD_PROCESS_H_
#define SLIMPROF_BASE_CHILD_PROCESS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace slimprof::internal {

// Runs `command` without a shell, with its standard output on standard error,
// and returns its wait status. SIGINT, SIGTERM and SIGHUP are passed on to it,
// and give an error whatever it then returns.
absl::StatusOr<int> RunChild(std::vector<std::string> command);

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_CHILD_PROCESS_H_
