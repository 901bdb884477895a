#ifndef SLIMPROF_SPELLING_REGEX_H_
#define SLIMPROF_SPELLING_REGEX_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "spelling/regex_branches.h"
#include "spelling/regex_dialect.h"

namespace slimprof::internal::cli {

// An unanchored regular expression that means what it does to LLVM. One that
// begins with "?" is literal, since MSVC's names do. Safe from many threads.
class Regex {
 public:
  static absl::StatusOr<Regex> Compile(const std::string& text);

  const PosixRegex& parts() const { return parts_; }
  bool Matches(std::string_view text) const;

 private:
  PosixRegex parts_;
  // Null if it has no operators.
  std::shared_ptr<const RegexBranches> compiled_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_SPELLING_REGEX_H_
