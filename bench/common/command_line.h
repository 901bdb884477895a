// The command line of the benchmark programs.
#ifndef SLIMPROF_BENCH_COMMON_COMMAND_LINE_H_
#define SLIMPROF_BENCH_COMMON_COMMAND_LINE_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/framework/flags.h"

namespace slimprof::bench {

// Sets the flags and returns the other arguments. For --help or a mistake it
// prints, and exits with 0 or 1.
std::vector<std::string> ParseCommandLine(int argc, char** argv,
                                          const char* usage,
                                          internal::cli::Flags flags);

// What main() returns. Prints an error, as which a failure of stdout counts.
int ExitCode(const absl::Status& status);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_COMMON_COMMAND_LINE_H_
