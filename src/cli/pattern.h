#ifndef SLIMPROF_CLI_PATTERN_H_
#define SLIMPROF_CLI_PATTERN_H_

#include <regex.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace slimprof::cli {

// An unanchored POSIX extended regular expression for names. One that begins
// with "?" is literal, since MSVC's names do. A GUID, in decimal, also matches
// the pattern whose text has that GUID.
class Pattern {
 public:
  static absl::StatusOr<Pattern> Compile(const std::string& text);

  bool Matches(const std::string& name) const;

 private:
  std::string text_;
  std::string guid_;
  std::shared_ptr<regex_t> regex_;  // Null for a literal.
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_PATTERN_H_
