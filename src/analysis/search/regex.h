#ifndef SLIMPROF_ANALYSIS_SEARCH_REGEX_H_
#define SLIMPROF_ANALYSIS_SEARCH_REGEX_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace slimprof::internal {

// An unanchored regular expression that means what it does to LLVM. One that
// begins with "?" is literal, since MSVC's names do. Safe from many threads.
class Regex {
 public:
  // Refuses what LLVM refuses, and also back-references, escapes such as "\w",
  // collating elements and repeated anchors.
  static absl::StatusOr<Regex> Compile(const std::string& text);
  // Matches what holds `text`, or if `anchored` what equals it.
  Regex(std::string text, bool anchored)
      : literal_(std::move(text)), anchored_(anchored) {}

  bool Matches(std::string_view text) const;

  // Whether the expression stands between ^ and $.
  bool anchored() const { return anchored_; }
  // The expression without those anchors and without escapes.
  const std::string& literal() const { return literal_; }
  // Whether literal() holds anything that does not stand for itself.
  bool has_operators() const { return has_operators_; }

 private:
  std::string TakePlainNames(const std::string& text);

  std::string literal_;
  bool anchored_;
  bool has_operators_ = false;
  // The plain names of a long list, sorted: those that must be the whole text,
  // and those that may be anywhere in it. None of the latter begins another.
  std::vector<std::string> whole_names_;
  std::vector<std::string> substrings_;
  std::shared_ptr<const re2::RE2> compiled_;  // All else. May be null.
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_ANALYSIS_SEARCH_REGEX_H_
