#ifndef SLIMPROF_CLI_SHARED_REPORT_COMMAND_H_
#define SLIMPROF_CLI_SHARED_REPORT_COMMAND_H_

#include <memory>
#include <optional>
#include <string>

#include "analysis/binary/binary_reader.h"
#include "cli/framework/console.h"
#include "cli/framework/flags.h"

namespace slimprof::internal::cli {

// --binary, and the program that it names. Without the flag, nothing is found.
class BinaryFlags {
 public:
  void Define(Flags& flags);
  bool given() const { return path_.has_value(); }
  absl::Status Open();
  // Null without the flag.
  Binary* get() const { return binary_.get(); }
  // `inputs`, and the files that the flags name.
  Words WithFiles(Words inputs) const;

  // The text of `name`: from the program if it is a GUID, or else in decimal.
  std::string Spell(NameRef name) const;
  // Of a name as a profile has it.
  std::optional<NameId> Find(std::string_view name) const;
  std::optional<Declaration> Locate(std::string_view name) const;

  // Fails if the program could not be read, and tells of what it lacks.
  absl::Status Finish(Console& console) const;

 private:
  std::optional<std::string> path_;
  std::string debug_path_;
  std::unique_ptr<Binary> binary_;
};

// The name under which a profile has `function`.
std::string_view NameInProfile(const Binary& binary, Binary::Function function);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_REPORT_COMMAND_H_
