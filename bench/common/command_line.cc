#include "common/command_line.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_format.h"

namespace slimprof::bench {

std::vector<std::string> ParseCommandLine(int argc, char** argv,
                                          const char* usage,
                                          internal::cli::Flags flags) {
  // A write past `ulimit -f` then fails with its cause.
  std::signal(SIGXFSZ, SIG_IGN);
  bool help = false;
  flags.AddSwitch("h|help", &help, true);
  const auto operands =
      flags.Parse(internal::cli::Words(argv + 1, argv + argc));
  if (operands.ok() && !help) return operands->words;
  if (operands.ok()) absl::PrintF("%s\n\n%s", usage, flags.Help());
  std::exit(ExitCode(operands.status()));
}

int ExitCode(const absl::Status& status) {
  const bool printed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  if (status.ok() && printed) return EXIT_SUCCESS;
  absl::FPrintF(stderr, "error: %s\n",
                status.ok() ? "cannot write the output" : status.message());
  return EXIT_FAILURE;
}

}  // namespace slimprof::bench
