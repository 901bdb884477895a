#include <algorithm>
#include <filesystem>
#include <string>

#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/elf_files.h"
#include "cli/shared/sample_writer.h"
#include "ops/nm_list.h"
#include "ops/trim.h"

namespace slimprof::internal::cli {
namespace {

class Extract final : public SampleCommand {
  CommandHelp Help() const override {
    return {
        "FILE", "Cut out the part of a profile that one compile needs",
        "  slimprof extract --functions-from=parser.o app.prof -o parser.prof\n"
        "  llvm-nm parser.bc | slimprof extract --functions-from=- app.prof -o "
        "parser.prof\n"
        "\nAn output that would not change is left untouched.\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("functions-from=FILE", &modules_,
              "An object file, or a list as nm prints; may repeat");
    flags.Add("cut-symbol-list", &options_.cut_symbols,
              "Keep only these functions on the symbol list");
    flags.Add("summary-from=FILE", &summary_file_,
              "Take the summary of this profile, which changes less often");
    writer_.DefineEncodingFlags(flags);
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    if (modules_.empty())
      return InvalidArgument("--functions-from=FILE is needed");
    Words inputs = modules_;
    inputs.push_back(summary_file_);
    RETURN_IF_ERROR(ProtectFrom("profile", inputs));
    inputs.push_back(operands.words[0]);
    RETURN_IF_ERROR(ExpectOperands(inputs, inputs.size()));
    RETURN_IF_ERROR(writer_.CheckWriteFlags());
    ASSIGN_OR_RETURN(const Words functions, ReadFunctions());
    ASSIGN_OR_RETURN(const Profile whole, Open(operands.words[0]));
    if (!summary_file_.empty()) RETURN_IF_ERROR(TakeSummary(whole));
    StringOutput extract;
    ASSIGN_OR_RETURN(
        const size_t kept,
        ExtractProfile(whole, functions, extract, writer_.options(), options_));
    if (kept == 0) {
      RETURN_IF_ERROR(ProtectFrom("empty profile", operands.words));
      console().Warn(PrintablePath(modules_[0]),
                     modules_.size() > 1 ? " and the others" : "",
                     functions.empty()
                         ? ": the list has no names"
                         : ": the profile has none of these functions");
    }
    ASSIGN_OR_RETURN(
        const auto output,
        writer_.OpenResultFor(whole, operands.words, {.keep_if_equal = true}));
    RETURN_IF_ERROR(output->Append(extract.bytes()));
    RETURN_IF_ERROR(output->Commit());
    console().Note("Kept ", kept, " of ", whole.size(),
                   whole.flags().context_sensitive ? " contexts" : " functions",
                   " for ", functions.size(), " names.");
    return absl::OkStatus();
  }

  absl::StatusOr<Words> ReadFunctions() {
    Words all;
    for (const std::string& path : modules_) {
      ASSIGN_OR_RETURN(const Words names, NamesIn(path));
      all.insert(all.end(), names.begin(), names.end());
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

  absl::StatusOr<Words> NamesIn(const std::string& path) {
    ASSIGN_OR_RETURN(const InputPtr input, OpenInput(path));
    if (!input->bytes().starts_with("\177ELF")) return ReadNmList(path, *input);
    std::error_code error;
    if (path == "-" ||
        std::filesystem::file_size(path, error) != input->bytes().size()) {
      return InvalidArgument(input->name(),
                             ": an object must be a file, and not compressed");
    }
    return ReadObjectNames(path, console().warn());
  }

  absl::Status TakeSummary(const Profile& whole) {
    ASSIGN_OR_RETURN(const Profile other, Open(summary_file_));
    ASSIGN_OR_RETURN(options_.summary,
                     other.GetSummary({.threads = threads()}));
    ASSIGN_OR_RETURN(const Summary own,
                     whole.GetSummary({.threads = threads()}));
    WarnIfSummaryIsStale(console().warn(), summary_file_, *options_.summary,
                         own);
    return absl::OkStatus();
  }

  SampleWriter writer_{*this};
  Words modules_;
  std::string summary_file_;
  ExtractOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakeExtract() { return std::make_unique<Extract>(); }

}  // namespace slimprof::internal::cli
