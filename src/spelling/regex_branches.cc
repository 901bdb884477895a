#include "spelling/regex_branches.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>
#include <utility>

#include "base/errors.h"

namespace slimprof::internal::cli {
namespace {

using TokenSpan = std::span<const RegexToken>;

// An expression of up to so many tokens is cheap as it is.
constexpr size_t kFewTokens = 256;
constexpr int kDeepestGroup = 8;
// A branch with less text than this may fit many names, so it stays compiled.
constexpr size_t kRareText = 8;

absl::StatusOr<std::shared_ptr<regex_t>> CompilePosix(const std::string& text) {
  auto regex = std::make_unique<regex_t>();
  const int error =
      regcomp(regex.get(), text.c_str(), REG_EXTENDED | REG_NOSUB);
  if (error == REG_ESPACE) throw std::bad_alloc();
  if (error != 0) {
    std::array<char, 200> cause = {};
    regerror(error, regex.get(), cause.data(), cause.size());
    return InvalidArgument(cause.data());
  }
  return std::shared_ptr<regex_t>(regex.release(), [](regex_t* compiled) {
    regfree(compiled);
    delete compiled;
  });
}

// Takes one token, or one whole group, from the front of `rest`.
TokenSpan TakeItem(TokenSpan& rest) {
  size_t size = 0;
  for (int depth = 0; size == 0 || depth > 0; ++size) {
    if (rest[size].kind == RegexToken::kOpen) ++depth;
    if (rest[size].kind == RegexToken::kClose) --depth;
  }
  return std::exchange(rest, rest.subspan(size)).first(size);
}

bool StartsWithRepetition(TokenSpan tokens) {
  return !tokens.empty() && tokens[0].kind == RegexToken::kRepetition;
}

TokenSpan TakeAlternative(TokenSpan& rest) {
  const TokenSpan all = rest;
  while (!rest.empty() && rest[0].kind != RegexToken::kBar) TakeItem(rest);
  const TokenSpan alternative = all.first(all.size() - rest.size());
  if (!rest.empty()) rest = rest.subspan(1);
  return alternative;
}

// The longest group or token that stands exactly once.
TokenSpan LongestItem(TokenSpan rest) {
  TokenSpan longest;
  while (!rest.empty()) {
    const TokenSpan item = TakeItem(rest);
    if (item.size() > longest.size() && !StartsWithRepetition(rest))
      longest = item;
  }
  return longest;
}

// The runs of plain characters that every match of one alternative holds.
std::vector<std::string> PiecesOf(TokenSpan rest, std::string_view text) {
  std::vector<std::string> pieces(1);
  while (!rest.empty()) {
    const RegexToken token = TakeItem(rest)[0];
    if (token.kind == RegexToken::kCharacter && !StartsWithRepetition(rest)) {
      pieces.back() += text[token.begin + token.size - 1];
    } else if (!pieces.back().empty()) {
      pieces.emplace_back();
    }
  }
  return pieces;
}

std::vector<RegexToken> Joined(TokenSpan first, TokenSpan second) {
  std::vector<RegexToken> tokens(first.begin(), first.end());
  tokens.insert(tokens.end(), second.begin(), second.end());
  return tokens;
}

}  // namespace

absl::StatusOr<RegexBranches> RegexBranches::Compile(const PosixRegex& regex) {
  RegexBranches all;
  if (regex.tokens.size() <= kFewTokens) {
    Branch& whole = all.branches_.emplace_back();
    whole.expression = regex.text;
    ASSIGN_OR_RETURN(whole.compiled, CompilePosix(regex.text));
    return all;
  }
  RETURN_IF_ERROR(all.AddAlternatives({}, regex.tokens, {}, regex.text, 0));
  std::ranges::sort(all.branches_, {}, &Branch::key);
  return all;
}

absl::Status RegexBranches::AddAlternatives(const Tokens& before,
                                            TokenSpan body, const Tokens& after,
                                            std::string_view text, int depth) {
  while (!body.empty()) {
    const TokenSpan alternative = TakeAlternative(body);
    const TokenSpan group = LongestItem(alternative);
    // What stands around a group is copied for each of its alternatives.
    const size_t around =
        before.size() + alternative.size() - group.size() + after.size();
    if (group.size() <= 2 || around > kFewTokens || depth == kDeepestGroup) {
      RETURN_IF_ERROR(AddBranch(before, alternative, after, text));
      continue;
    }
    const size_t first = group.data() - alternative.data();
    RETURN_IF_ERROR(AddAlternatives(
        Joined(before, alternative.first(first)),
        group.subspan(1, group.size() - 2),
        Joined(alternative.subspan(first + group.size()), after), text,
        depth + 1));
  }
  return absl::OkStatus();
}

absl::Status RegexBranches::AddBranch(const Tokens& before, TokenSpan body,
                                      const Tokens& after,
                                      std::string_view text) {
  const Tokens tokens = Joined(Joined(before, body), after);
  Branch& branch = branches_.emplace_back();
  branch.pieces = PiecesOf(tokens, text);
  branch.at_start = tokens.front().kind == RegexToken::kStart;
  branch.at_end = tokens.back().kind == RegexToken::kEnd;
  const size_t anchors = (branch.at_start ? 1 : 0) + (branch.at_end ? 1 : 0);
  if (branch.pieces[0].size() + anchors == tokens.size()) {
    branch.key = branch.pieces[0];
    return absl::OkStatus();
  }
  size_t own_text = 0;
  for (std::string& piece : PiecesOf(body, text)) {
    own_text += piece.size();
    if (piece.size() > branch.key.size()) branch.key = std::move(piece);
  }
  for (const RegexToken& token : tokens)
    branch.expression += text.substr(token.begin, token.size);
  ASSIGN_OR_RETURN(branch.compiled, CompilePosix(branch.expression));
  if (own_text >= kRareText) branch.compiled = nullptr;
  return absl::OkStatus();
}

bool RegexBranches::Branch::Matches(const std::string& text) const {
  if (expression.empty()) {
    if (at_start && at_end) return text == key;
    return at_start ? text.starts_with(key) : !at_end || text.ends_with(key);
  }
  for (const std::string& piece : pieces) {
    if (text.find(piece) == std::string::npos) return false;
  }
  // It has compiled before.
  const std::shared_ptr<regex_t> regex =
      compiled != nullptr ? compiled : *CompilePosix(expression);
  // glibc tells of no match when it is short of memory.
  errno = 0;
  const bool found = regexec(regex.get(), text.c_str(), 0, nullptr, 0) == 0;
  if (!found && errno == ENOMEM) throw std::bad_alloc();
  return found;
}

bool RegexBranches::Matches(const std::string& text) const {
  const auto matches = [&text](const Branch& branch) {
    return branch.Matches(text);
  };
  const auto keyed = std::ranges::partition_point(
      branches_, [](const Branch& branch) { return branch.key.empty(); });
  if (std::any_of(branches_.begin(), keyed, matches)) return true;
  for (size_t start = 0; start < text.size(); ++start) {
    // The branches whose keys begin with the `size` characters from `start`.
    std::span<const Branch> left(keyed, branches_.end());
    for (size_t size = 1; !left.empty() && start + size <= text.size();
         ++size) {
      left = std::ranges::equal_range(
          left, static_cast<unsigned char>(text[start + size - 1]), {},
          [size](const Branch& branch) {
            return static_cast<unsigned char>(branch.key[size - 1]);
          });
      for (; !left.empty() && left[0].key.size() == size;
           left = left.subspan(1)) {
        if (matches(left[0])) return true;
      }
    }
  }
  return false;
}

}  // namespace slimprof::internal::cli
