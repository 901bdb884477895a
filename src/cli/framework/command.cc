#include "cli/framework/command.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "cli/framework/process.h"
#include "file/lists.h"
#include "storage/profile/profile_data.h"

namespace slimprof::cli {
namespace {

using internal::ToAbsl;

class GuardedOutput final : public Output {
 public:
  GuardedOutput(std::unique_ptr<Output> output, Console& console, bool terminal)
      : output_(std::move(output)), console_(console), terminal_(terminal) {}

  absl::Status Append(std::string_view bytes) override {
    RETURN_IF_ERROR(console_.CheckStrict());
    if (terminal_) console_.HideProgress();
    return output_->Append(bytes);
  }
  absl::Status Commit() override {
    RETURN_IF_ERROR(console_.CheckStrict());
    RETURN_IF_ERROR(CheckInputsUnchanged());
    return output_->Commit();
  }

 private:
  std::unique_ptr<Output> output_;
  Console& console_;
  bool terminal_;
};

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores)
                                                          : 1;
}

}  // namespace

absl::Status Command::Main(std::string_view name,
                           std::span<const std::string> words,
                           const Words& response_files) {
  bool strict = false;
  bool sample = true;
  bool help = false;
  bool version = false;
  Flags flags;
  flags.Add("o|output=FILE", &output_path_,
            "Where to write (default: standard output)");
  Define(flags);
  flags.Add("j|num-threads=N", &threads_,
            "Threads to use (default: all cores)");
  flags.Add("strict", &strict, "Fail, with no output, on any warning");
  flags.Add("profile-isfs", &flow_sensitive_,
            "Whether text and raw binary are flow-sensitive");
  using enum DiscriminatorPass;
  flags.AddChoice("fs-discriminator-pass=Base|Pass1|Pass2|Pass3|PassLast",
                  &read_.discriminator_pass,
                  {kBase, kPass1, kPass2, kPass3, kLast},
                  "Mask flow-sensitive discriminators");
  flags.Add("profile-symbol-list-cutoff=N", &read_.max_symbols,
            "Read only N names of a symbol list");
  flags.AddSwitch("sample", &sample, true, "Accepted and not needed");
  flags.AddSwitch("instr|memory", &sample, false);
  flags.AddSwitch("h|help", &help, true, "Print this help");
  flags.AddSwitch("help-hidden|help-list|help-list-hidden", &help, true);
  flags.AddSwitch("version", &version, true);

  const absl::StatusOr<Operands> operands = flags.Parse(words);
  if (!operands.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(operands.status().message(),
                                                   "; see slimprof ",
                                                   ToAbsl(name), " --help"));
  }
  if (help) {
    const CommandHelp text = Help();
    return PrintText(absl::StrCat(
        "Usage: slimprof ", ToAbsl(name), " [FLAGS] ", ToAbsl(text.operands),
        "\n\n", ToAbsl(text.summary), ".\n\nExamples:\n", ToAbsl(text.examples),
        "\nFlags:\n", flags.Help()));
  }
  if (version) return PrintVersion();
  if (!sample)
    return absl::InvalidArgumentError("slimprof handles only sample profiles");
  RETURN_IF_ERROR(ProtectFrom("output", response_files));
  if (threads_ == 0) threads_ = UsableCores();
  console_ = std::make_unique<Console>(strict);
  const absl::Status status = Run(*operands);
  console_->HideProgress();
  return status.ok() ? console_->CheckStrict() : status;
}

absl::Status Command::ExpectOperands(const Words& operands,
                                     size_t count) const {
  if (std::ranges::count(operands, "-") > 1) {
    return absl::InvalidArgumentError("standard input can be read only once");
  }
  if (operands.size() == count) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("expected ", ToAbsl(Help().operands), ", but got ",
                   operands.size(), " file names; see --help"));
}

ReadOptions Command::read_options() {
  ReadOptions options = read_;
  options.assume_flow_sensitive = flow_sensitive_ == true;
  options.threads = threads_;
  options.warn = console_->warn();
  options.progress = console_->progress();
  return options;
}

absl::StatusOr<Profile> Command::Open(const std::string& path, FileInfo* info) {
  ReadOptions options = read_options();
  options.file_info = info;
  ASSIGN_OR_RETURN(Profile profile, OpenProfile(path, options));
  RETURN_IF_ERROR(CheckPassApplied(profile));
  return profile;
}

absl::Status Command::CheckPassApplied(const Profile& profile) {
  if (read_.discriminator_pass == DiscriminatorPass::kLast || flow_sensitive_ ||
      profile.flags().flow_sensitive) {
    return absl::OkStatus();
  }
  internal::ProfileData data = internal::DataOf(profile);
  ASSIGN_OR_RETURN(const bool unflagged, IsFlowSensitive(data, threads_));
  if (!unflagged) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "--fs-discriminator-pass needs --profile-isfs here: the input has "
      "flow-sensitive discriminators, but not the flag");
}

bool Command::IsOutput(const std::string& input) const {
  std::error_code error;
  return SameFile(input == "-" ? "/dev/stdin" : input, output_path_) &&
         std::filesystem::is_regular_file(output_path_, error);
}

absl::Status Command::ProtectFrom(const char* result,
                                  const Words& inputs) const {
  for (const std::string& input : inputs) {
    if (IsOutput(input)) {
      return absl::InvalidArgumentError(
          absl::StrCat(internal::PrintablePath(output_path_), ": the ", result,
                       " would replace its input"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Output>> Command::OpenResult(
    const internal::FileOutputOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Output> output,
                   internal::OpenFileOutput(output_path_, options));
  return std::make_unique<GuardedOutput>(std::move(output), *console_,
                                         result_is_terminal());
}

absl::StatusOr<std::unique_ptr<Output>> Command::OpenReport(
    const Words& inputs) {
  RETURN_IF_ERROR(ProtectFrom("report", inputs));
  return OpenResult({.durable = false});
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

absl::Status PrintVersion() {
  return PrintText("slimprof " SLIMPROF_VERSION "\n");
}

}  // namespace slimprof::cli
