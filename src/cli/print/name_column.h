#ifndef SLIMPROF_CLI_PRINT_NAME_COLUMN_H_
#define SLIMPROF_CLI_PRINT_NAME_COLUMN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/framework/flags.h"
#include "demangle/demangle.h"

namespace slimprof::internal::cli {

// The last column of a table of functions.
class NameColumn {
 public:
  void Define(Flags& flags);
  // Takes the terminal's width and short names, unless flags say otherwise.
  void FitTerminal();
  void PreferShortNames() { short_ = short_.value_or(true); }

  bool demangles() const { return demangle_; }
  bool shortens() const { return demangle_ && short_ == true; }
  std::string Readable(std::string_view name) const;
  // Readable, and safe in a line of folded stacks.
  std::string Frame(std::string_view name) const;
  // Readable, safe on a terminal, and short enough to follow `used` columns.
  std::string Cell(std::string_view name, size_t used) const;
  // As Cell(), for text that is no name.
  std::string Clip(std::string_view text, size_t used,
                   bool keep_end = false) const;

 private:
  bool demangle_ = true;
  std::optional<bool> short_;
  std::optional<uint64_t> width_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_NAME_COLUMN_H_
