// The C library builds a state of several kilobytes for each character of an
// expression that a text has reached, and keeps it. A script's pattern of some
// thousand names would take hundreds of megabytes. So a long expression is cut
// into its alternatives. Those are found by their plain text, and the library
// sees only the few that have operators and may still match.
#ifndef SLIMPROF_SPELLING_REGEX_BRANCHES_H_
#define SLIMPROF_SPELLING_REGEX_BRANCHES_H_

#include <regex.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "spelling/regex_dialect.h"

namespace slimprof::internal::cli {

// Safe from many threads.
class RegexBranches {
 public:
  static absl::StatusOr<RegexBranches> Compile(const PosixRegex& regex);

  bool Matches(const std::string& text) const;

 private:
  using Tokens = std::vector<RegexToken>;

  struct Branch {
    bool Matches(const std::string& text) const;

    // Text that every match holds, and the longest piece that is this branch's
    // own.
    std::vector<std::string> pieces;
    std::string key;
    // Empty if the one piece and these two say it all.
    std::string expression;
    bool at_start = false;
    bool at_end = false;
    std::shared_ptr<regex_t> compiled;  // Only if it is often needed.
  };

  // Adds `before`, each alternative of `body`, and `after`.
  absl::Status AddAlternatives(const Tokens& before,
                               std::span<const RegexToken> body,
                               const Tokens& after, std::string_view text,
                               int depth);
  absl::Status AddBranch(const Tokens& before, std::span<const RegexToken> body,
                         const Tokens& after, std::string_view text);

  std::vector<Branch> branches_;  // By key.
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_SPELLING_REGEX_BRANCHES_H_
