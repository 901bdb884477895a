#ifndef SLIMPROF_CLI_FRAMEWORK_COMMAND_H_
#define SLIMPROF_CLI_FRAMEWORK_COMMAND_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "cli/framework/console.h"
#include "cli/framework/flags.h"
#include "file/file_output.h"
#include "slimprof/output.h"
#include "slimprof/read.h"

namespace slimprof::cli {

struct CommandHelp {
  std::string_view operands;
  std::string_view summary;
  std::string_view examples;  // Whole lines.
};

// A subcommand, with the flags and the ways in and out that all of them share.
class Command {
 public:
  virtual ~Command() = default;

  virtual CommandHelp Help() const = 0;
  // `words` follow the command's name. Some may be from `response_files`.
  absl::Status Main(std::string_view name, std::span<const std::string> words,
                    const Words& response_files);

 protected:
  virtual void Define(Flags& flags) = 0;
  virtual absl::Status Run(const Operands& operands) = 0;

  absl::Status ExpectOperands(const Words& operands, size_t count) const;
  ReadOptions read_options();
  absl::StatusOr<Profile> Open(const std::string& path,
                               FileInfo* info = nullptr);

  // Whether -o is the file that `input` names.
  bool IsOutput(const std::string& input) const;
  // Refuses an -o that is one of `inputs`, which `result` cannot stand in for.
  absl::Status ProtectFrom(const char* result, const Words& inputs) const;
  // The target of -o. Under --strict it takes nothing after a warning.
  absl::StatusOr<std::unique_ptr<Output>> OpenResult(
      const internal::FileOutputOptions& options);
  // The same for a report, which must not replace the profiles it describes.
  absl::StatusOr<std::unique_ptr<Output>> OpenReport(const Words& inputs);
  bool result_is_terminal() const;

  const std::string& output_path() const { return output_path_; }
  // --profile-isfs, if it was given.
  // Readers mask discriminators only in a profile that has the flag.
  absl::Status CheckPassApplied(const Profile& profile);
  std::optional<bool> flow_sensitive_flag() const { return flow_sensitive_; }
  int threads() const { return threads_; }
  Console& console() { return *console_; }

 private:
  std::string output_path_ = "-";
  int threads_ = 0;
  std::optional<bool> flow_sensitive_;
  ReadOptions read_;
  std::unique_ptr<Console> console_;
};

std::unique_ptr<Command> MakeMerge();
std::unique_ptr<Command> MakeShow();
std::unique_ptr<Command> MakeOverlap();
std::unique_ptr<Command> MakeInfo();
std::unique_ptr<Command> MakeTop();
std::unique_ptr<Command> MakeCheck();
std::unique_ptr<Command> MakeTrim();
std::unique_ptr<Command> MakeExtract();
std::unique_ptr<Command> MakeDiff();
std::unique_ptr<Command> MakeBisect();

// Writes help or a version to standard output.
absl::Status PrintText(std::string_view text);
absl::Status PrintVersion();

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_COMMAND_H_
