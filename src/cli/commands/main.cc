#include <array>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/errors.h"
#include "base/thread.h"
#include "cli/commands/commands.h"
#include "cli/framework/completions.h"
#include "cli/framework/help_text.h"
#include "cli/framework/man_page.h"
#include "cli/framework/process.h"
#include "cli/shared/elf_files.h"

namespace slimprof::internal::cli {

#if !SLIMPROF_HAS_GENERATE
std::unique_ptr<Command> MakeGenerate() {
  class Absent final : public Command {
    CommandHelp Help() const override {
      return {.summary = "Not in this build"};
    }
    void Define(Flags& /*flags*/) override {}
    absl::Status Run(const Operands& /*operands*/) override {
      return NoGeneratorError();
    }
  };
  return std::make_unique<Absent>();
}
#endif

namespace {

// In the order of the help.
constexpr std::array kCommands = {
    std::pair("merge", &MakeMerge), std::pair("generate", &MakeGenerate),
    std::pair("show", &MakeShow),   std::pair("overlap", &MakeOverlap),
    std::pair("info", &MakeInfo),   std::pair("top", &MakeTop),
    std::pair("peek", &MakePeek),   std::pair("check", &MakeCheck),
    std::pair("trim", &MakeTrim),   std::pair("extract", &MakeExtract),
    std::pair("diff", &MakeDiff),   std::pair("bisect", &MakeBisect),
};

// The newest releases of LLVM whose files each name stands for.
constexpr int kProfdataVersion = 23;
constexpr int kProfgenVersion = 22;

// Whether `program` is `tool` or `tool`-NN, in any folder. If so, `invocation`
// gets NN, or else `version`.
bool IsCalled(std::string_view program, std::string_view tool, int version,
              Invocation& invocation) {
  program.remove_prefix(program.rfind('/') + 1);
  if (!program.starts_with(tool)) return false;
  program.remove_prefix(tool.size());
  if (!program.empty() &&
      (program[0] != '-' ||
       program.find_first_not_of("0123456789", 1) != std::string_view::npos ||
       !absl::SimpleAtoi(ToAbsl(program.substr(1)), &version)))
    return false;
  invocation.llvm_release = version;
  invocation.name_has_release = !program.empty();
  return true;
}

std::vector<CommandReference> Describe() {
  std::vector<CommandReference> references;
  references.reserve(kCommands.size());
  for (const auto& [name, make] : kCommands)
    references.push_back(make()->MakeReference(name));
  return references;
}

absl::Status Main(std::string_view program, const Words& arguments) {
  Invocation invocation;
  ASSIGN_OR_RETURN(const Words words,
                   ExpandResponseFiles(arguments, invocation.response_files));
  if (IsCalled(program, "llvm-profgen", kProfgenVersion, invocation))
    return MakeGenerate()->Main("generate", words, invocation);
  if (words.empty()) return InvalidArgument("no command; see slimprof --help");
  IsCalled(program, "llvm-profdata", kProfdataVersion, invocation);
  const std::string& first = words.front();
  if (first == "order") {
    return InvalidArgument(
        "order is not supported; use llvm-profdata order, which reads the "
        "traces that merge keeps");
  }
  for (const auto& [name, make] : kCommands) {
    if (first == name)
      return make()->Main(name, std::span(words).subspan(1), invocation);
  }
  if (first == "--help" || first == "-help" || first == "-h")
    return PrintText(ProgramHelpText(Describe()));
  if (first == "--version" || first == "-version")
    return PrintVersion(invocation);
  // These three are for the build, which installs what they print.
  if (first == "--print-man-page")
    return PrintText(ManPage(NameAndVersion(), Describe()));
  if (first == "--print-bash-completion")
    return PrintText(BashCompletion(Describe()));
  if (first == "--print-zsh-completion")
    return PrintText(ZshCompletion(Describe()));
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
              slimprof::internal::cli::Main(argv[0], {argv + 1, argv + argc}));
          return slimprof::internal::cli::CheckInputsUnchanged();
        }));
  });
  return exit_status;
}
