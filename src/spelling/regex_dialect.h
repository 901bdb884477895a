// LLVM's regular expressions and the C library's differ at the edges. To glibc
// "bar|" matches everything and "\<" is the start of a word; to LLVM the first
// is an error and the second is "<".

#ifndef SLIMPROF_SPELLING_REGEX_DIALECT_H_
#define SLIMPROF_SPELLING_REGEX_DIALECT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace slimprof::internal::cli {

struct RegexToken {
  enum Kind : uint8_t {
    kCharacter,
    kClass,  // Brackets, or a dot.
    kOpen,
    kClose,
    kBar,
    kStart,
    kEnd,
    kRepetition
  };

  Kind kind;
  uint32_t begin;  // In PosixRegex::text.
  uint32_t size;
};

struct PosixRegex {
  std::string text;  // For regcomp(), which finds the remaining errors.
  std::vector<RegexToken> tokens;
  // Whether it stands between ^ and $.
  bool anchored = false;
  // The expression without those anchors and without escapes.
  std::string literal;
  // Whether `literal` holds anything that does not stand for itself.
  bool has_operators = false;
};

// Refuses what LLVM refuses, and also back-references, escapes such as "\w",
// collating elements and repeated anchors.
absl::StatusOr<PosixRegex> TranslateLlvmRegex(std::string_view text);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_SPELLING_REGEX_DIALECT_H_
