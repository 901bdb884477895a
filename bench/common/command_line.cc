#include "common/command_line.h"

#include <getopt.h>

#include <cstdio>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/strings.h"

namespace slimprof::bench {
namespace {

bool TakesValue(const Option& option) {
  return !std::holds_alternative<bool*>(option.target);
}

void PrintHelp(const char* usage, std::span<const Option> options) {
  absl::PrintF("%s\n\n", usage);
  for (const Option& option : options) {
    std::string spelling = option.name;
    if (TakesValue(option)) absl::StrAppend(&spelling, "=", option.value_name);
    absl::PrintF("  --%-21s %s\n", spelling, option.help);
  }
}

absl::Status Set(const Option& option, const char* value) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    **flag = true;
  } else if (auto* const* text = std::get_if<std::string*>(&option.target)) {
    **text = value;
  } else if (!absl::SimpleAtoi(value, std::get<uint64_t*>(option.target))) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--", option.name, " needs a number, not ", internal::Quote(value)));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> ParseCommandLine(int argc, char** argv,
                                          const char* usage,
                                          std::span<const Option> options) {
  std::vector<option> table;
  for (const Option& entry : options) {
    table.push_back(
        {entry.name, TakesValue(entry) ? required_argument : no_argument});
  }
  table.push_back({"help", no_argument, nullptr, 'h'});
  table.push_back({});

  int index = 0;
  for (int found = 0;
       (found = getopt_long(argc, argv, "h", table.data(), &index)) != -1;) {
    if (found == 'h') {
      PrintHelp(usage, options);
      std::exit(ExitCode(absl::OkStatus()));
    }
    if (found != 0) std::exit(EXIT_FAILURE);  // getopt_long has said why.
    if (const absl::Status set = Set(options[index], optarg); !set.ok()) {
      std::exit(ExitCode(set));
    }
  }
  return {argv + optind, argv + argc};
}

int ExitCode(const absl::Status& status) {
  const bool printed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  if (status.ok() && printed) return EXIT_SUCCESS;
  absl::FPrintF(stderr, "error: %s\n",
                status.ok() ? "cannot write the output" : status.message());
  return EXIT_FAILURE;
}

}  // namespace slimprof::bench
