#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/samples/nm_list.h"
#include "cli/samples/writing_command.h"
#include "slimprof/trim.h"

namespace slimprof::internal::cli {
namespace {

class Extract final : public WritingCommand {
  CommandHelp Help() const override {
    return {
        "FILE", "Cut out the part of a profile that one compile needs",
        "  clang++ -O2 -Xclang -disable-llvm-passes -emit-llvm -c parser.cc\n"
        "  llvm-nm parser.bc > parser.functions\n"
        "  slimprof extract --functions-from=parser.functions app.prof -o "
        "parser.prof\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("functions-from=FILE", &list_,
              "What the module defines or calls, as nm lists it");
    DefineEncodingFlags(flags);
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    if (list_.empty())
      return InvalidArgument("--functions-from=FILE is needed");
    RETURN_IF_ERROR(ExpectOperands({list_, operands.words[0]}, 2));
    RETURN_IF_ERROR(ProtectFrom("profile", {list_}));
    RETURN_IF_ERROR(CheckWriteFlags());
    ASSIGN_OR_RETURN(const Words functions, ReadNmList(list_));
    ASSIGN_OR_RETURN(const Profile whole, Open(operands.words[0]));
    StringOutput part;
    ASSIGN_OR_RETURN(const size_t kept,
                     ExtractProfile(whole, functions, part, write_options()));
    if (kept == 0) {
      RETURN_IF_ERROR(ProtectFrom("empty profile", operands.words));
      console().Warn(PrintablePath(list_) +
                     (functions.empty()
                          ? ": the list has no names"
                          : ": the profile has none of these functions"));
    }
    ASSIGN_OR_RETURN(const auto output, OpenResultFor(whole, operands.words));
    RETURN_IF_ERROR(output->Append(part.bytes()));
    RETURN_IF_ERROR(output->Commit());
    console().Note("Kept ", kept, " of ", whole.size(),
                   whole.flags().context_sensitive ? " contexts" : " functions",
                   " for ", functions.size(), " names.");
    return absl::OkStatus();
  }

  std::string list_;
};

}  // namespace

std::unique_ptr<Command> MakeExtract() { return std::make_unique<Extract>(); }

}  // namespace slimprof::internal::cli
