#include "cli/shared/report_command.h"

#include "base/errors.h"
#include "spelling/demangle.h"

namespace slimprof::internal::cli {

void BinaryFlags::Define(Flags& flags) {
  flags.Add("binary=ELF", &path_, "The program, for its names and lines");
  flags.Add("debug-binary=FILE", &debug_path_,
            "Its separate debug information");
}

absl::Status BinaryFlags::Open() {
  if (!path_)
    return debug_path_.empty()
               ? absl::OkStatus()
               : InvalidArgument("--debug-binary needs --binary");
  if (path_->empty()) return InvalidArgument("--binary needs a file");
  ASSIGN_OR_RETURN(binary_, Binary::Open(*path_, debug_path_));
  return absl::OkStatus();
}

Words BinaryFlags::WithFiles(Words inputs) const {
  if (path_) inputs.push_back(*path_);
  if (!debug_path_.empty()) inputs.push_back(debug_path_);
  return inputs;
}

std::string BinaryFlags::Spell(NameRef name) const {
  if (name.has_text()) return std::string(name.text());
  const auto function = binary_ ? binary_->Find(name) : std::nullopt;
  return function ? std::string(NameInProfile(*binary_, *function))
                  : Cat(static_cast<uint64_t>(name.guid()));
}

std::optional<NameId> BinaryFlags::Find(std::string_view name) const {
  if (!binary_) return std::nullopt;
  std::optional<Binary::Function> function = binary_->Known(name);
  if (!function) function = binary_->Find(WithoutFile(name));
  return function ? std::optional(function->name) : std::nullopt;
}

std::optional<Declaration> BinaryFlags::Locate(std::string_view name) const {
  const std::optional<NameId> function = Find(name);
  return function ? binary_->DeclarationOf(*function) : std::nullopt;
}

absl::Status BinaryFlags::Finish(Console& console) const {
  if (!binary_) return absl::OkStatus();
  RETURN_IF_ERROR(binary_->status());
  if (const std::string lack = binary_->Shortcoming(); !lack.empty())
    console.Note("note: ", binary_->name(), ": ", lack);
  return absl::OkStatus();
}

std::string_view NameInProfile(const Binary& binary,
                               Binary::Function function) {
  const std::string_view name = binary.names().Get(function.name).text();
  return function.by_stem ? NameParts(name).stem : name;
}

}  // namespace slimprof::internal::cli
