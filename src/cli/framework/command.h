#ifndef SLIMPROF_CLI_FRAMEWORK_COMMAND_H_
#define SLIMPROF_CLI_FRAMEWORK_COMMAND_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "cli/framework/console.h"
#include "cli/framework/flags.h"
#include "cli/framework/help_text.h"
#include "cli/framework/printer.h"
#include "file/file_output.h"
#include "file/input.h"
#include "slimprof/output.h"

namespace slimprof::internal::cli {

// How the program was started.
struct Invocation {
  // Set under the name of one of LLVM's tools: the release that it stands for.
  std::optional<int> llvm_release;
  bool name_has_release = false;  // As llvm-profdata-19 has.
  Words response_files;
};

// A subcommand, with the flags and the ways in and out that all of them share.
class Command {
 public:
  virtual ~Command() = default;

  virtual CommandHelp Help() const = 0;
  // The command's help and flags. It cannot be run afterwards.
  CommandReference MakeReference(std::string_view name);
  // `words` follow the command's name.
  absl::Status Main(std::string_view name, std::span<const std::string> words,
                    const Invocation& invocation);

  // A pipe can be read only once, so OpenAndKeep() keeps its input for later
  // calls of OpenInput(). That is safe on any thread while nothing is being
  // kept.
  absl::StatusOr<InputPtr> OpenAndKeep(const std::string& path);
  absl::StatusOr<InputPtr> OpenInput(const std::string& path) const;

  // An input that `check` refuses when it is opened makes the command fail.
  using InputCheck =
      std::function<absl::Status(const std::string& path, const Input&)>;
  void CheckInputsWith(InputCheck check) { check_input_ = std::move(check); }
  // Null unless `path` has been kept.
  InputPtr KeptInput(const std::string& path) const;

  // Adds a line to the error of Run(), if there is one.
  void NoteOnFailure(std::string note) { failure_note_ = std::move(note); }

  absl::Status ExpectOperands(const Words& operands, size_t count) const;

  // Whether -o is the file that `input` names.
  bool IsOutput(const std::string& input) const;
  bool OutputIsAmong(const Words& inputs) const;
  // Refuses an -o that is one of `inputs`. `result` is the message's word for
  // the output, such as "report".
  absl::Status ProtectFrom(const char* result, const Words& inputs) const;
  // Opens the target of -o. Its Commit() refuses to replace a file that the
  // command has read, unless the caller `replaces_input` on purpose. Under
  // --strict, a warning stops it.
  absl::StatusOr<std::unique_ptr<Output>> OpenResult(
      FileOutputOptions options, bool replaces_input = false);
  // The same for a report, which must not replace the profiles it describes.
  absl::StatusOr<Printer> OpenReport(const Words& inputs,
                                     bool escape_names = true);
  // Writes a profile to -o with `write`, and escapes it for a terminal.
  absl::Status WriteResult(bool replaces_input,
                           absl::FunctionRef<absl::Status(Output&)> write);
  bool result_is_terminal() const;
  // Fails if the result, which is binary, would go to a terminal.
  absl::Status RefuseTerminal() const;

  const std::string& output_path() const { return output_path_; }
  // NN, under the name llvm-profdata-NN.
  std::optional<int> llvm_release() const { return llvm_release_; }
  bool has_llvm_name() const { return has_llvm_name_; }
  int threads() const { return threads_; }
  Console& console() { return *console_; }

 protected:
  virtual void Define(Flags& flags) = 0;
  // The flags that a base class adds at the end of the help, and their check.
  virtual void DefineShared(Flags& /*flags*/) {}
  virtual absl::Status CheckShared() const { return absl::OkStatus(); }
  virtual absl::Status Run(const Operands& operands) = 0;

 private:
  Flags DefineAll();

  std::string output_path_ = "-";
  int threads_ = 0;
  bool strict_ = false;
  bool wants_help_ = false;
  bool wants_all_flags_ = false;
  bool wants_version_ = false;
  bool has_llvm_name_ = false;
  std::optional<int> llvm_release_;
  std::unique_ptr<Console> console_;  // Set once the flags are parsed.
  std::map<std::string, absl::StatusOr<InputPtr>> kept_inputs_;
  InputCheck check_input_;
  std::string failure_note_;
};

// Writes help or a version to standard output.
absl::Status PrintText(std::string_view text);
absl::Status PrintVersion(const Invocation& invocation);
std::string_view NameAndVersion();

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_COMMAND_H_
