#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "cli/inputs.h"
#include "cli/writing_command.h"
#include "slimprof/trim.h"

namespace slimprof::cli {
namespace {

class Extract final : public WritingCommand {
  CommandHelp Help() const override {
    return {"FILE", "Cut out the part of a profile that one compile needs",
            "  nm --format=just-symbols parser-O0.o > parser.functions\n"
            "  slimprof extract --functions-from=parser.functions app.prof -o "
            "parser.prof\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("functions-from=FILE", &list_,
              "What the module defines or calls, a name a line");
    DefineEncodingFlags(flags);
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    if (list_.empty())
      return absl::InvalidArgumentError("--functions-from=FILE is needed");
    RETURN_IF_ERROR(ExpectOperands({list_, operands.words[0]}, 2));
    RETURN_IF_ERROR(CheckWriteFlags());
    ASSIGN_OR_RETURN(const auto lines, ReadList(list_, Comments::kSkip));
    if (lines.empty())
      console().Warn(internal::PrintablePath(list_) +
                     ": the list has no names");
    Words functions;
    for (const ListLine& line : lines) functions.push_back(line.text);
    ASSIGN_OR_RETURN(const Profile whole, Open(operands.words[0]));
    ASSIGN_OR_RETURN(const auto output, OpenResult());
    ASSIGN_OR_RETURN(
        const size_t kept,
        ExtractProfile(whole, functions, *output, write_options()));
    RETURN_IF_ERROR(output->Commit());
    console().Note(absl::StrCat(
        "Kept ", kept, " of ", whole.size(),
        whole.flags().context_sensitive ? " contexts" : " functions", " for ",
        functions.size(), " names."));
    return absl::OkStatus();
  }

  std::string list_;
};

}  // namespace

std::unique_ptr<Command> MakeExtract() { return std::make_unique<Extract>(); }

}  // namespace slimprof::cli
