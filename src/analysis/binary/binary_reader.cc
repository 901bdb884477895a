#include "analysis/binary/binary_reader.h"

#include "base/errors.h"
#include "demangle/demangle.h"

namespace slimprof {
namespace internal::analysis {

std::string_view NameInProfile(const BinaryReader& binary,
                               BinaryReader::Function function) {
  const std::string_view name = binary.names().Get(function.name).text();
  return function.by_stem ? NameParts(name).stem : name;
}

std::string Spell(const Binary& binary, NameRef name) {
  if (name.has_text()) return std::string(name.text());
  BinaryReader* const reader = binary.reader();
  const auto function = reader != nullptr ? reader->Find(name) : std::nullopt;
  return function ? std::string(NameInProfile(*reader, *function))
                  : Cat(static_cast<uint64_t>(name.guid()));
}

std::optional<NameId> FindFunction(const Binary& binary,
                                   std::string_view name) {
  if (binary.reader() == nullptr) return std::nullopt;
  auto function = binary.reader()->FindLoaded(name);
  if (!function) function = binary.reader()->Find(WithoutFile(name));
  return function ? std::optional(function->name) : std::nullopt;
}

std::optional<Declaration> Locate(const Binary& binary, std::string_view name) {
  const std::optional<NameId> function = FindFunction(binary, name);
  return function ? binary.reader()->DeclarationOf(*function) : std::nullopt;
}

}  // namespace internal::analysis

absl::StatusOr<Binary> Binary::Open(const std::string& path,
                                    const std::string& debug_file) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Binary> {
    Binary binary;
    ASSIGN_OR_RETURN(binary.reader_,
                     internal::analysis::OpenBinaryReader(path, debug_file));
    return binary;
  });
}

}  // namespace slimprof
