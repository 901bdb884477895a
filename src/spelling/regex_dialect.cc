#include "spelling/regex_dialect.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"

namespace slimprof::internal::cli {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kSpecial = "\\^$.[|()*+?{";
constexpr uint32_t kMaxRepeats = 255;

// These two take text that begins with their construct, and return its length.
absl::StatusOr<size_t> MeasureBounds(std::string_view text) {
  const size_t end = text.find_first_not_of("0123456789,", 1);
  if (end == kNowhere || text[end] != '}')
    return InvalidArgument("braces are not balanced");
  uint32_t count = 0;
  for (const absl::string_view bound :
       absl::StrSplit(ToAbsl(text.substr(1, end - 1)), ',')) {
    if (bound.empty()) {
      count = kMaxRepeats;
    } else if (!absl::SimpleAtoi(bound, &count) || count > kMaxRepeats) {
      return InvalidArgument("a repetition count is above 255");
    }
  }
  if (count == 0) return InvalidArgument("a repetition count is 0");
  return end + 1;
}

absl::StatusOr<size_t> MeasureBrackets(std::string_view text) {
  const size_t first = text.starts_with("[^") ? 2 : 1;
  for (size_t i = first; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (rest[0] == ']' && i != first) return i + 1;
    if (rest.starts_with("[.") || rest.starts_with("[="))
      return InvalidArgument("collating elements are not supported");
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

class Translator {
 public:
  absl::StatusOr<PosixRegex> Run(std::string_view text) {
    for (std::string_view rest = text; !rest.empty();) {
      ASSIGN_OR_RETURN(const size_t length, Take(rest));
      rest.remove_prefix(length);
    }
    if (!open_groups_.empty()) return Unbalanced();
    if (last_ == Token::kBar) return EmptyAlternative();
    regex_.anchored = text.starts_with('^') && last_ == Token::kEnd;
    if (regex_.anchored)
      regex_.literal = regex_.literal.substr(1, regex_.literal.size() - 2);
    regex_.has_operators = operators_ > (regex_.anchored ? 2U : 0U);
    return regex_;
  }

 private:
  using Token = RegexToken::Kind;

  static absl::Status Unbalanced() {
    return InvalidArgument("parentheses are not balanced");
  }
  static absl::Status EmptyAlternative() {
    return InvalidArgument("an alternative is empty");
  }

  // These return how much of `rest` they have translated.
  absl::StatusOr<size_t> Take(std::string_view rest) {
    const std::string_view first = rest.substr(0, 1);
    switch (rest[0]) {
      case '\\':
        return TakeEscape(rest);
      case '|':
        if (last_ == Token::kOpen || last_ == Token::kBar)
          return EmptyAlternative();
        return AddOperator(first, Token::kBar);
      case '(':
        open_groups_.push_back(anchors_);
        return AddOperator(first, Token::kOpen);
      case ')':
        if (open_groups_.empty()) return Unbalanced();
        if (last_ == Token::kBar) return EmptyAlternative();
        return CloseGroup(first);
      case '^':
        ++anchors_;
        return AddOperator(first, Token::kStart);
      case '$':
        ++anchors_;
        return AddOperator(first, Token::kEnd);
      case '.':
        return AddOperator(first, Token::kClass);
      case '[': {
        ASSIGN_OR_RETURN(const size_t length, MeasureBrackets(rest));
        return AddOperator(rest.substr(0, length), Token::kClass);
      }
      case '*':
      case '+':
      case '?':
        return AddRepetition(first);
      default:
        break;
    }
    if (rest[0] == '{' && rest.size() > 1 && absl::ascii_isdigit(rest[1])) {
      ASSIGN_OR_RETURN(const size_t length, MeasureBounds(rest));
      return AddRepetition(rest.substr(0, length));
    }
    AddCharacter(rest[0]);
    return 1;
  }

  absl::StatusOr<size_t> TakeEscape(std::string_view rest) {
    if (rest.size() == 1) return InvalidArgument("it ends in a backslash");
    if (absl::ascii_isalnum(static_cast<unsigned char>(rest[1]))) {
      return InvalidArgument(
          std::string(rest.substr(0, 2)),
          " is not supported: there are no back-references, and classes are "
          "written as in [[:alnum:]_]");
    }
    AddCharacter(rest[1]);
    return 2;
  }

  size_t CloseGroup(std::string_view text) {
    group_had_anchor_ = open_groups_.back() != anchors_;
    open_groups_.pop_back();
    return AddOperator(text, Token::kClose);
  }

  absl::StatusOr<size_t> AddRepetition(std::string_view text) {
    // glibc forgets the anchor in the second round: "(^a)+b" matches "aab".
    if (last_ == Token::kClose && group_had_anchor_ && text != "?")
      return InvalidArgument("a group with ^ or $ cannot be repeated");
    if (last_ != Token::kCharacter && last_ != Token::kClass &&
        last_ != Token::kClose)
      return InvalidArgument("a repetition has nothing to repeat");
    return AddOperator(text, Token::kRepetition);
  }

  size_t AddOperator(std::string_view text, Token token) {
    AddToken(text, token);
    regex_.literal += text;
    ++operators_;
    return text.size();
  }

  void AddCharacter(char c) {
    const std::string escaped = {'\\', c};
    AddToken(escaped.substr(kSpecial.find(c) == kNowhere ? 1 : 0),
             Token::kCharacter);
    regex_.literal += c;
  }

  void AddToken(std::string_view text, Token token) {
    regex_.tokens.push_back({token, static_cast<uint32_t>(regex_.text.size()),
                             static_cast<uint32_t>(text.size())});
    regex_.text += text;
    last_ = token;
  }

  PosixRegex regex_;
  Token last_ = Token::kOpen;
  size_t anchors_ = 0;
  std::vector<size_t> open_groups_;  // `anchors_` at the start of each.
  bool group_had_anchor_ = false;    // The last that was closed.
  size_t operators_ = 0;
};

}  // namespace

absl::StatusOr<PosixRegex> TranslateLlvmRegex(std::string_view text) {
  return Translator().Run(text);
}

}  // namespace slimprof::internal::cli
