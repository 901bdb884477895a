// Long options for the benchmark programs, over getopt_long.
#ifndef SLIMPROF_BENCH_COMMON_COMMAND_LINE_H_
#define SLIMPROF_BENCH_COMMON_COMMAND_LINE_H_

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace slimprof::bench {

struct Option {
  const char* name;
  // What the help calls the value; unused for a bool, which takes none.
  const char* value_name;
  const char* help;
  std::variant<bool*, uint64_t*, std::string*> target;
};

// Sets the options and returns the other arguments. For --help or a mistake it
// prints, and exits with 0 or 1.
std::vector<std::string> ParseCommandLine(int argc, char** argv,
                                          const char* usage,
                                          std::span<const Option> options);

// What main() returns. Prints an error, as which a failure of stdout counts.
int ExitCode(const absl::Status& status);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_COMMON_COMMAND_LINE_H_
