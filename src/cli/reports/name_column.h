#ifndef SLIMPROF_CLI_REPORTS_NAME_COLUMN_H_
#define SLIMPROF_CLI_REPORTS_NAME_COLUMN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "cli/framework/demangle.h"
#include "cli/framework/flags.h"

namespace slimprof::internal::cli {

// The last column of a table of functions.
class NameColumn {
 public:
  void Define(Flags& flags);
  // Takes the terminal's width, unless --width gave one.
  void FitTerminal();

  std::string Readable(const std::string& name) const {
    return demangle_ ? Demangle(name) : name;
  }
  // Readable, and safe in a line of folded stacks.
  std::string Frame(const std::string& name) const;
  // Readable, safe on a terminal, and short enough to follow `used` columns.
  std::string Cell(const std::string& name, size_t used) const;

 private:
  bool demangle_ = true;
  std::optional<uint64_t> width_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_REPORTS_NAME_COLUMN_H_
