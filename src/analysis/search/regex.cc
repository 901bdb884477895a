// RE2 does the matching. Even its POSIX syntax differs from LLVM's at the
// edges, so an expression is checked and translated first. To RE2 "bar|"
// matches everything and "[\w]" has an escape; to LLVM the first is an error,
// and the second holds a backslash.
#include "analysis/search/regex.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "re2/re2.h"

namespace slimprof::internal {
namespace {

// `text` begins with "[". Returns the length of the bracket expression.
absl::StatusOr<size_t> MeasureBrackets(std::string_view text) {
  const size_t first = text.starts_with("[^") ? 2 : 1;
  for (size_t i = first; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (rest[0] == ']' && i != first) return i + 1;
    if (rest.starts_with("[.") || rest.starts_with("[="))
      return InvalidArgument("collating elements are not supported");
    if (rest.starts_with("[:^") || rest.starts_with("[:word:") ||
        rest.starts_with("[:ascii:"))
      return InvalidArgument("a character class is not one of POSIX's");
    if (rest.starts_with("[:")) {
      i = std::min(text.find(":]", i + 2), text.size()) + 1;
    } else if (rest.size() > 2 && rest[1] == '-' && rest[2] != ']') {
      if (rest[0] == ']' || rest[0] == '-' || !absl::ascii_isascii(rest[0]) ||
          !absl::ascii_isascii(rest[2]) || rest.substr(2).starts_with("[.")) {
        return InvalidArgument("a character range is invalid");
      }
      i += 2;
    }
  }
  return InvalidArgument("brackets are not balanced");
}

// `atom` as often as `bounds` says, which is "N", "N," or "N,M". The copies are
// written out, since RE2 refuses nested counts whose product is above 1,000.
absl::StatusOr<std::string> WriteOutRepeats(const std::string& atom,
                                            std::string_view bounds) {
  constexpr uint32_t kMaxRepeats = 255;
  constexpr size_t kMaxBytes = size_t{1} << 22U;
  const std::vector<absl::string_view> counts =
      absl::StrSplit(ToAbsl(bounds), absl::MaxSplits(',', 1));
  const bool unbounded = counts.back().empty();
  uint32_t least = 0;
  uint32_t most = kMaxRepeats;
  if (!absl::SimpleAtoi(counts.front(), &least) ||
      (!unbounded && !absl::SimpleAtoi(counts.back(), &most)) || least > most ||
      most > kMaxRepeats) {
    return InvalidArgument("a repetition count is invalid, or above 255");
  }
  if (most == 0) return InvalidArgument("a repetition count is 0");
  const uint32_t copies = unbounded ? least + 1 : most;
  if (atom.size() * copies > kMaxBytes)
    return InvalidArgument("its repetitions are too large");
  std::string text;
  for (uint32_t i = 0; i < copies; ++i)
    text += i < least ? atom : atom + (unbounded ? "*" : "?");
  return text;
}

// A group keeps `atom` from being joined with other alternatives. There RE2 of
// 2022 takes a shared byte beyond ASCII for UTF-8, and loses "A" from "a|[aA]".
std::string Shielded(std::string_view atom) { return Cat("(", atom, ")"); }

struct Translation {
  std::string re2;
  // As Regex has them.
  std::string literal;
  bool anchored = false;
  bool has_operators = false;
};

class Translator {
 public:
  absl::StatusOr<Translation> Run(std::string_view text) {
    for (std::string_view rest = text; !rest.empty();) {
      ASSIGN_OR_RETURN(const size_t length, Take(rest));
      rest.remove_prefix(length);
    }
    if (groups_.size() != 1) return Unbalanced();
    result_.anchored = text.starts_with('^') && last_ == Last::kEnd;
    if (result_.anchored)
      result_.literal = result_.literal.substr(1, result_.literal.size() - 2);
    result_.has_operators = operators_ > (result_.anchored ? 2U : 0U);
    ASSIGN_OR_RETURN(result_.re2, Join(groups_.back()));
    return std::move(result_);
  }

 private:
  // What was translated last. Only an atom can be repeated.
  enum class Last : uint8_t { kAtom, kGroupWithAnchor, kEnd, kOther };

  struct Group {
    std::vector<std::string> alternatives = {""};
    bool has_anchor = false;
  };

  static absl::Status Unbalanced() {
    return InvalidArgument("parentheses are not balanced");
  }

  // RE2 shares the prefixes of neighbouring alternatives, so a sorted list of
  // thousands of names becomes a trie.
  static absl::StatusOr<std::string> Join(Group& group) {
    std::ranges::sort(group.alternatives);
    if (group.alternatives.size() > 1 && group.alternatives[0].empty())
      return InvalidArgument("an alternative is empty");
    return absl::StrJoin(group.alternatives, "|");
  }

  // Translates the start of `rest`, and returns how many bytes that was.
  absl::StatusOr<size_t> Take(std::string_view rest) {
    constexpr std::string_view kOperators = "|()^$.[*+?";
    const bool escaped = rest[0] == '\\';
    const bool has_bounds =
        rest[0] == '{' && rest.size() > 1 && absl::ascii_isdigit(rest[1]);
    if (has_bounds || std::ranges::count(kOperators, rest[0]) != 0) {
      ASSIGN_OR_RETURN(const size_t length, TakeOperator(rest));
      result_.literal += rest.substr(0, length);
      ++operators_;
      return length;
    }
    if (rest == "\\") return InvalidArgument("it ends in a backslash");
    const char character = rest[escaped ? 1 : 0];
    if (escaped && absl::ascii_isalnum(character)) {
      return InvalidArgument(
          rest.substr(0, 2),
          " is not supported: there are no back-references, and classes are "
          "written as in [[:alnum:]_]");
    }
    result_.literal += character;
    const std::string quoted = RE2::QuoteMeta({&character, 1});
    Add(absl::ascii_isascii(character) ? quoted : Shielded(quoted),
        Last::kAtom);
    return escaped ? 2 : 1;
  }

  absl::StatusOr<size_t> TakeOperator(std::string_view rest) {
    switch (rest[0]) {
      case '|':
        groups_.back().alternatives.emplace_back();
        last_ = Last::kOther;
        return 1;
      case '(':
        groups_.emplace_back();
        last_ = Last::kOther;
        return 1;
      case ')':
        RETURN_IF_ERROR(CloseGroup());
        return 1;
      case '^':
      case '$':
        groups_.back().has_anchor = true;
        Add(rest.substr(0, 1), rest[0] == '$' ? Last::kEnd : Last::kOther);
        return 1;
      case '.':
        Add(".", Last::kAtom);
        return 1;
      case '[': {
        ASSIGN_OR_RETURN(const size_t length, MeasureBrackets(rest));
        Add(Shielded(absl::StrReplaceAll(ToAbsl(rest.substr(0, length)),
                                         {{"\\", "\\\\"}})),
            Last::kAtom);
        return length;
      }
      default:
        return TakeRepetition(rest);
    }
  }

  absl::Status CloseGroup() {
    if (groups_.size() == 1) return Unbalanced();
    ASSIGN_OR_RETURN(const std::string text, Join(groups_.back()));
    const bool has_anchor = groups_.back().has_anchor;
    groups_.pop_back();
    groups_.back().has_anchor |= has_anchor;
    Add(Cat("(", text, ")"), has_anchor ? Last::kGroupWithAnchor : Last::kAtom);
    return absl::OkStatus();
  }

  absl::StatusOr<size_t> TakeRepetition(std::string_view rest) {
    // Dialects disagree on whether "(^a)+b" matches "aab".
    if (last_ == Last::kGroupWithAnchor && rest[0] != '?')
      return InvalidArgument("a group with ^ or $ cannot be repeated");
    if (last_ == Last::kEnd || last_ == Last::kOther)
      return InvalidArgument("a repetition has nothing to repeat");
    if (rest[0] != '{') {
      Add(rest.substr(0, 1), Last::kOther);
      return 1;
    }
    const size_t end = rest.find_first_not_of("0123456789,", 1);
    if (end == std::string_view::npos || rest[end] != '}')
      return InvalidArgument("braces are not balanced");
    std::string& text = groups_.back().alternatives.back();
    ASSIGN_OR_RETURN(
        const std::string copies,
        WriteOutRepeats(text.substr(last_start_), rest.substr(1, end - 1)));
    text.resize(last_start_);
    Add(copies, Last::kOther);
    return end + 1;
  }

  void Add(std::string_view piece, Last kind) {
    std::string& text = groups_.back().alternatives.back();
    last_start_ = text.size();
    text += piece;
    last_ = kind;
  }

  Translation result_;
  std::vector<Group> groups_{1};  // The whole expression, then the open groups.
  Last last_ = Last::kOther;
  size_t last_start_ = 0;  // Where the last piece begins in its alternative.
  size_t operators_ = 0;
};

absl::StatusOr<std::shared_ptr<const RE2>> CompileRe2(const std::string& text) {
  // With too little room for its automaton, RE2 falls back on a slow search.
  constexpr int64_t kRoomPerByte = 256;
  RE2::Options options(RE2::Latin1);
  options.set_posix_syntax(true);
  options.set_one_line(true);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  options.set_max_mem(options.max_mem() +
                      (kRoomPerByte * static_cast<int64_t>(text.size())));
  auto compiled = std::make_shared<const RE2>(text, options);
  if (compiled->ok()) return compiled;
  // After the colon comes a piece of the translation, which the user never saw.
  return InvalidArgument(
      compiled->error().substr(0, compiled->error().find(':')));
}

}  // namespace

absl::StatusOr<Regex> Regex::Compile(const std::string& text) {
  if (text.starts_with('?')) return Regex(text, /*anchored=*/false);
  const auto compile = [&]() -> absl::StatusOr<Regex> {
    ASSIGN_OR_RETURN(const Translation whole, Translator().Run(text));
    Regex regex(whole.literal, whole.anchored);
    regex.has_operators_ = whole.has_operators;
    const std::string rest =
        whole.has_operators ? regex.TakePlainNames(text) : "";
    if (rest.empty()) return regex;
    ASSIGN_OR_RETURN(const Translation others, Translator().Run(rest));
    ASSIGN_OR_RETURN(regex.compiled_, CompileRe2(others.re2));
    return regex;
  };
  absl::StatusOr<Regex> regex = compile();
  if (regex.ok()) return regex;
  return WithPrefix("invalid pattern " + Quote(text), regex.status());
}

// Scripts pass thousands of names as "A|B|..." or "^(A|B|...)$". RE2 would
// build a state for each of their bytes, which takes several times as long as
// looking them up. Returns the valid expression `text` without those names.
std::string Regex::TakePlainNames(const std::string& text) {
  constexpr ptrdiff_t kLongList = 32;
  const bool whole = text.starts_with("^(") && text.ends_with(")$");
  const std::string list = whole ? text.substr(2, text.size() - 4) : text;
  if (std::ranges::count(list, '|') < kLongList ||
      list.find_first_of("()[") != std::string::npos ||
      list.find("\\|") != std::string::npos)
    return text;
  std::vector<absl::string_view> others;
  for (const absl::string_view alternative : absl::StrSplit(list, '|')) {
    const absl::StatusOr<Translation> name =
        Translator().Run(ToStd(alternative));
    if (!name.ok() || name->has_operators) {
      others.push_back(alternative);
    } else {
      (whole || name->anchored ? whole_names_ : substrings_)
          .push_back(name->literal);
    }
  }
  std::ranges::sort(whole_names_);
  std::ranges::sort(substrings_);
  std::vector<std::string> shortest;
  for (std::string& name : substrings_) {
    if (shortest.empty() || !name.starts_with(shortest.back()))
      shortest.push_back(std::move(name));
  }
  substrings_ = std::move(shortest);
  const std::string rest = absl::StrJoin(others, "|");
  return whole && !rest.empty() ? Cat("^(", rest, ")$") : rest;
}

bool Regex::Matches(std::string_view text) const {
  if (!has_operators_) {
    return anchored_ ? text == literal_
                     : text.find(literal_) != std::string_view::npos;
  }
  if (std::ranges::binary_search(whole_names_, text)) return true;
  for (std::string_view rest = text; !substrings_.empty() && !rest.empty();
       rest.remove_prefix(1)) {
    const auto after = std::ranges::upper_bound(substrings_, rest);
    if (after != substrings_.begin() && rest.starts_with(*std::prev(after)))
      return true;
  }
  return compiled_ != nullptr &&
         RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace slimprof::internal
