#include "cli/framework/command.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "cli/framework/process.h"
#include "file/lists.h"
#include "file/read_watch.h"

namespace slimprof::internal::cli {
namespace {

// Fails after a warning under --strict, and commits only if no input has
// changed.
class GuardedOutput final : public Output {
 public:
  // `unread_path` is empty if the output may replace an input.
  GuardedOutput(std::unique_ptr<Output> output, std::string unread_path,
                Console& console, bool terminal)
      : output_(std::move(output)),
        unread_path_(std::move(unread_path)),
        console_(console),
        terminal_(terminal) {}

  absl::Status Append(std::string_view bytes) override {
    RETURN_IF_ERROR(console_.DeferredFailure());
    if (terminal_) console_.HideProgress();
    return output_->Append(bytes);
  }
  absl::Status Commit() override {
    RETURN_IF_ERROR(console_.DeferredFailure());
    RETURN_IF_ERROR(CheckInputsUnchanged());
    if (!unread_path_.empty()) RETURN_IF_ERROR(CheckUnread(unread_path_));
    return output_->Commit();
  }

 private:
  std::unique_ptr<Output> output_;
  std::string unread_path_;
  Console& console_;
  bool terminal_;
};

}  // namespace

Flags Command::DefineAll() {
  Flags flags;
  flags.Add("o|output=FILE", &output_path_,
            "Where to write (default: standard output)");
  Define(flags);
  flags.Add("j|num-threads=N", &threads_,
            "Threads to use (default: all usable cores)");
  flags.Add("strict", &strict_, "Fail, with no output, on any warning");
  DefineShared(flags);
  flags.AddSwitch("h|help", &wants_help_, true, "Print this help");
  flags.AddSwitch("help-hidden", &wants_all_flags_, true,
                  "The same, and name the other flags of LLVM's tools");
  flags.AddSwitch("help-list", &wants_help_, true);
  flags.AddSwitch("help-list-hidden", &wants_all_flags_, true);
  flags.AddSwitch("version", &wants_version_, true, "Print the version");
  return flags;
}

CommandReference Command::MakeReference(std::string_view name) {
  return {name, Help(), DefineAll().Sections()};
}

absl::Status Command::Main(std::string_view name,
                           std::span<const std::string> words,
                           const Invocation& invocation) {
  const Flags flags = DefineAll();
  const absl::StatusOr<Operands> operands = flags.Parse(words);
  if (!operands.ok()) {
    return InvalidArgument(operands.status().message(), "; see slimprof ", name,
                           " --help");
  }
  if (wants_help_ || wants_all_flags_) {
    std::vector<FlagSection> sections = flags.Sections();
    if (wants_all_flags_) flags.AddHiddenSections(sections);
    return PrintText(CommandHelpText({name, Help(), std::move(sections)}));
  }
  if (wants_version_) return PrintVersion(invocation);
  has_llvm_name_ = invocation.llvm_release.has_value();
  if (invocation.name_has_release) llvm_release_ = invocation.llvm_release;
  RETURN_IF_ERROR(CheckShared());
  RETURN_IF_ERROR(ProtectFrom("output", invocation.response_files));
  for (const std::string& file : invocation.response_files)
    NoteEarlierRead(file);
  WatchReadsOf(output_path_);
  if (threads_ == 0) threads_ = UsableCores();
  console_ = std::make_unique<Console>(strict_);
  absl::Status status = Run(*operands);
  console_->HideProgress();
  if (status.ok()) return console_->DeferredFailure();
  if (failure_note_.empty()) return status;
  return InvalidArgument(status.message(), "\nnote: ", failure_note_);
}

absl::StatusOr<InputPtr> Command::OpenAndKeep(const std::string& path) {
  return kept_inputs_[path] = OpenInput(path);
}

absl::StatusOr<InputPtr> Command::OpenInput(const std::string& path) const {
  const auto kept = kept_inputs_.find(path);
  if (kept != kept_inputs_.end()) return kept->second;
  ASSIGN_OR_RETURN(InputPtr input, Input::Open(path, /*decompress=*/true));
  if (absl::Status refusal =
          check_input_ ? check_input_(path, *input) : absl::OkStatus();
      !refusal.ok()) {
    console_->FailLater(refusal);
    return refusal;
  }
  return input;
}

InputPtr Command::KeptInput(const std::string& path) const {
  const auto kept = kept_inputs_.find(path);
  return kept == kept_inputs_.end() ? nullptr : kept->second.value_or(nullptr);
}

absl::Status Command::ExpectOperands(const Words& operands,
                                     size_t count) const {
  if (std::ranges::count(operands, "-") > 1) {
    return InvalidArgument("standard input can be read only once");
  }
  if (operands.size() == count) return absl::OkStatus();
  return InvalidArgument("expected ", Help().operands, ", but got ",
                         operands.size(), " file names; see --help");
}

bool Command::IsOutput(const std::string& input) const {
  std::error_code error;
  return SameFile(input == "-" ? "/dev/stdin" : input, output_path_) &&
         std::filesystem::is_regular_file(output_path_, error);
}

bool Command::OutputIsAmong(const Words& inputs) const {
  return std::ranges::any_of(
      inputs, [this](const std::string& input) { return IsOutput(input); });
}

absl::Status Command::ProtectFrom(const char* result,
                                  const Words& inputs) const {
  if (!OutputIsAmong(inputs)) return absl::OkStatus();
  return InvalidArgument(PrintablePath(output_path_), ": the ", result,
                         " would replace its input");
}

absl::StatusOr<std::unique_ptr<Output>> Command::OpenResult(
    FileOutputOptions options, bool replaces_input) {
  options.may_copy_in_place = !replaces_input;
  if (!replaces_input) RETURN_IF_ERROR(CheckUnread(output_path_));
  ASSIGN_OR_RETURN(std::unique_ptr<Output> output,
                   OpenFileOutput(output_path_, options));
  return std::make_unique<GuardedOutput>(std::move(output),
                                         replaces_input ? "" : output_path_,
                                         *console_, result_is_terminal());
}

absl::StatusOr<Printer> Command::OpenReport(const Words& inputs,
                                            bool escape_names) {
  RETURN_IF_ERROR(ProtectFrom("report", inputs));
  ASSIGN_OR_RETURN(auto output, OpenResult({.durable = false}));
  return Printer(std::move(output), escape_names);
}

absl::Status Command::WriteResult(
    bool replaces_input, absl::FunctionRef<absl::Status(Output&)> write) {
  ASSIGN_OR_RETURN(std::unique_ptr<Output> output,
                   OpenResult({}, replaces_input));
  if (!result_is_terminal()) {
    RETURN_IF_ERROR(write(*output));
    return output->Commit();
  }
  StringOutput text;
  RETURN_IF_ERROR(write(text));
  Printer printer(std::move(output), /*escape_names=*/true);
  printer.PutVisibleLines(text.bytes());
  return printer.Commit();
}

absl::Status Command::RefuseTerminal() const {
  if (!result_is_terminal()) return absl::OkStatus();
  return InvalidArgument(
      "a binary profile would go to the terminal; use -o FILE");
}

bool Command::result_is_terminal() const {
  return output_path_ == "/dev/tty" ||
         ((output_path_ == "-" || output_path_ == "/dev/stdout") &&
          isatty(STDOUT_FILENO) != 0);
}

absl::Status PrintText(std::string_view text) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, OpenOutput("-"));
  return output->Append(text);
}

// Build scripts search for the second line, to match a tool to their compiler.
absl::Status PrintVersion(const Invocation& invocation) {
  const std::optional<int> llvm = invocation.llvm_release;
  return PrintText(Cat(NameAndVersion(), "\n",
                       llvm ? Cat("  LLVM version ", *llvm, ".0.0\n") : ""));
}

std::string_view NameAndVersion() { return "slimprof " SLIMPROF_VERSION; }

}  // namespace slimprof::internal::cli
