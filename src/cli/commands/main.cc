#include <array>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/thread.h"
#include "cli/commands/commands.h"
#include "cli/framework/process.h"

namespace slimprof::internal::cli {
namespace {

constexpr std::array<std::pair<const char*, std::unique_ptr<Command> (*)()>, 10>
    kCommands = {{
        {"merge", MakeMerge},
        {"show", MakeShow},
        {"overlap", MakeOverlap},
        {"info", MakeInfo},
        {"top", MakeTop},
        {"check", MakeCheck},
        {"trim", MakeTrim},
        {"extract", MakeExtract},
        {"diff", MakeDiff},
        {"bisect", MakeBisect},
    }};

absl::Status PrintCommands() {
  std::string text = "Usage: slimprof COMMAND [FLAGS] FILE...\n\nCommands:\n";
  for (const auto& [name, make] : kCommands) {
    absl::StrAppendFormat(&text, "  %-9s%s\n", name,
                          ToAbsl(make()->Help().summary));
  }
  return PrintText(text +
                   "\nslimprof COMMAND --help gives its flags and examples.\n");
}

absl::Status Main(const Words& arguments) {
  Words response_files;
  ASSIGN_OR_RETURN(const Words words,
                   ExpandResponseFiles(arguments, response_files));
  if (words.empty()) return InvalidArgument("no command; see slimprof --help");
  const std::string& first = words.front();
  for (const auto& [name, make] : kCommands) {
    if (first == name)
      return make()->Main(name, std::span(words).subspan(1), response_files);
  }
  if (first == "--help" || first == "-help" || first == "-h")
    return PrintCommands();
  if (first == "--version" || first == "-version") return PrintVersion();
  return InvalidArgument("unknown command ", Quote(first),
                         "; see slimprof --help");
}

}  // namespace
}  // namespace slimprof::internal::cli

int main(int argc, char** argv) {
  slimprof::internal::cli::PrepareProcess();
  int exit_status = 0;
  slimprof::internal::RunOnFullStack([&] {
    exit_status = slimprof::internal::cli::Conclude(
        slimprof::internal::CatchOutOfMemory([&] {
          RETURN_IF_ERROR(
              slimprof::internal::cli::Main({argv + 1, argv + argc}));
          return slimprof::internal::cli::CheckInputsUnchanged();
        }));
  });
  return exit_status;
}
