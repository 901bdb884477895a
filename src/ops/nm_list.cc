#include "ops/nm_list.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "file/lists.h"

namespace slimprof::internal {
namespace {

// What compilers make that is no ELF object, by its first bytes.
constexpr std::array<std::pair<std::string_view, const char*>, 6> kNotElf = {{
    {"BC\xc0\xde", "LLVM bitcode, as -flto writes"},
    {"\xde\xc0\x17\x0b", "LLVM bitcode, as -flto writes"},
    {"!<arch>\n", "an archive"},
    {"!<thin>\n", "an archive"},
    {"\xcf\xfa\xed\xfe", "a Mach-O file"},
    {"\x64\x86", "a COFF object"},
}};

using Field = absl::string_view;

bool IsType(Field field) {
  return field.size() == 1 &&
         (absl::ascii_isalpha(field[0]) || field[0] == '?');
}

// llvm-nm prints dashes for bitcode, and -A puts "FILE:" first.
bool IsNumber(Field field) {
  field = field.substr(field.rfind(':') + 1);
  return field.find_first_not_of("0123456789abcdef-") == Field::npos;
}

Field SymbolOnLine(Field line) {
  std::vector<Field> fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
  if (fields.size() > 2 && fields[0].back() == ':')
    fields.erase(fields.begin());
  // "NAME TYPE [ADDRESS SIZE]". A short name could pass for an address.
  if (fields.size() >= 2 && IsType(fields[1]) && !IsType(fields[0]) &&
      (!IsNumber(fields[0]) || fields[0].size() < 8) &&
      std::ranges::all_of(std::span(fields).subspan(2), IsNumber)) {
    return fields[0];
  }
  // "[ADDRESS [SIZE]] TYPE NAME".
  for (size_t i = 0; i + 1 < fields.size(); ++i) {
    if (IsType(fields[i]))
      return line.substr(fields[i + 1].data() - line.data());
    if (!IsNumber(fields[i])) break;
  }
  return line;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadNmList(const std::string& path,
                                                    const Input& input) {
  for (const auto& [magic, what] : kNotElf) {
    if (!input.bytes().starts_with(magic)) continue;
    return InvalidArgument(
        input.name(), ": it is ", what,
        ", not an ELF object; give the list that llvm-nm prints for it");
  }
  ASSIGN_OR_RETURN(const auto lines, ReadList(path, input, Comments::kSkip));
  std::vector<std::string> names;
  for (const auto& [text, number] : lines) {
    Field name = SymbolOnLine(text);
    const bool objective_c = name.substr(1, 1) == "[";
    if (!objective_c && name.find_first_of("(|\t") != Field::npos) {
      return ListError(path, number,
                       Quote(text) +
                           " is demangled, or a table; give mangled names, as "
                           "plain nm prints them");
    }
    // Only MSVC's names hold an "@" of their own. Any other begins a version.
    if (name.front() != '?') name = name.substr(0, name.find('@', 1));
    names.emplace_back(name);
  }
  return names;
}

}  // namespace slimprof::internal
